"""What a run shows, from the rows of its `uncertainty`. `findings_of` gathers it all."""

from .gathering import Findings, findings_of
from .groups import SinkMetadata

__all__ = ["Findings", "SinkMetadata", "findings_of"]
