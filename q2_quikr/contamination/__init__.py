"""Taking a kit's reads out of samples, given blanks that the samples may have leaked into."""

from .arrays import Decontamination, decontaminate

__all__ = ["Decontamination", "decontaminate"]
