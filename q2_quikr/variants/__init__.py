"""Prepared reads to the exact sequences behind them. No reference is seen here."""

from .denoising import denoise
from .table import VariantTable

__all__ = ["VariantTable", "denoise"]
