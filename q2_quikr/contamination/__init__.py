"""Removing a kit's reads from samples, on plain arrays."""
