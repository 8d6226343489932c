"""How every pipeline spreads an action over workers.

Every worker is given the one `reads` artifact and opens only its own samples' files. Under Parsl
the actions return futures, so nothing in a pipeline may look inside a result's data.
"""

from typing import Any

from qiime2.plugin import Int, Range

from ..io.reads import DemultiplexedReads
from ..library.layout import Layout
from .actions.survey import with_layout
from .described import Described

NUM_PARTITIONS: Described = {
    "num_partitions": (
        Int % Range(1, None),
        "How many parts to split the samples into. With --parallel, give one or two for each "
        "worker. On one computer, leave this alone and raise jobs. The result does not depend on "
        "it.",
    )
}


def samples_of(reads: Any) -> list[str]:
    return reads.view(DemultiplexedReads).sample_ids()


def surveyed(ctx: Any, reads: Any, layout: Any, kmer_matrix: Any, jobs: int, **cutting: Any) -> Any:
    """Return the one layout that every worker is to cut by."""
    if layout is None:
        return ctx.get_action("quikr", "survey")(reads, kmer_matrix, jobs=jobs, **cutting)[0]
    views = reads.view(DemultiplexedReads), layout.view(Layout)
    return with_layout(lambda *_: layout, *views, None, jobs=jobs, **cutting)


def each_partition(ctx: Any, name: str, count: int, **arguments: Any) -> list[Any]:
    action, count = ctx.get_action("quikr", name), max(count, 1)
    runs = [action(partition=part, num_partitions=count, **arguments) for part in range(count)]
    parts = [output for (output,) in runs]
    # QIIME 2 2024.10.0 deadlocks on a list of unfinished results. Asking for an id waits for one.
    for part in parts:
        _ = part.uuid
    return parts
