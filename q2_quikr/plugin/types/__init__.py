"""Semantic types, their formats and their transformers."""
