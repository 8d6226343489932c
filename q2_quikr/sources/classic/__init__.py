"""SourceTracker's model (Knights et al. 2011), as SourceTracker2 sets it up."""
