"""Compiling, threads, seeds, rounding and messages."""
