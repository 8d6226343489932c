"""The reference and the name that fit each sequence, and how sure that name is."""

from .classification import Classification, classify

__all__ = ["Classification", "classify"]
