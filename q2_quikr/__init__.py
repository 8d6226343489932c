"""Amplicon composition (Quikr) and source tracking (SourceTracker's model) for QIIME 2."""

__version__ = "0.3.0"
