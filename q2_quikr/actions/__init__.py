"""The registered functions: validate, convert to arrays, call the science, convert back.

Every `qiime` command loads these modules, so they import kernels and charts inside functions.
"""
