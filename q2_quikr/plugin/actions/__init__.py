"""A module for each action: its function, its registration and its usage examples.

A function validates, converts to arrays, calls the science and converts back. Every `qiime` command
loads these modules, so they import kernels and charts inside functions.
"""
