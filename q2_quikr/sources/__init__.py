"""Where a community came from. A notebook starts at `track_sources`."""

from .arrays import track_sources
from .estimate import Estimate
from .settings import Settings

__all__ = ["Estimate", "Settings", "track_sources"]
