"""The `survey` action, and how every action that reads reads comes by its layout."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from qiime2.plugin import Int, Plugin, Range, Str
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ...io.reads import DemultiplexedReads
from ...library.layout import Layout
from ...sequences.reference import Reference
from .. import example_data
from ..described import CITATIONS, JOBS, READS, Described, signature
from ..examples import artifacts, run
from ..types.amplicon_layout import AmpliconLayout
from ..types.kmer_matrix import KmerMatrix

Result = TypeVar("Result")

_SEVERAL = "Published and most other primers are found without it. Put commas between several."
PRIMERS: Described = {
    "f_primer": (Str, f"Forward primer, 5' to 3'. {_SEVERAL}"),
    "r_primer": (Str, f"Reverse primer, 5' to 3', paired with f_primer in order. {_SEVERAL}"),
}
TRUNC_LEN: Described = {
    "trunc_len": (
        Int % Range(0, None),
        "Bases to keep after the primer, of single reads that do not reach the other primer and of "
        "mates that do not overlap. Merged pairs are kept whole. Without it, a length is chosen.",
    )
}
LAYOUT: Described = {
    "layout": (
        AmpliconLayout,
        "How to cut the reads, as `survey` found for an earlier run of the same library. Both runs "
        "then have the same ids. Without it, these reads are surveyed.",
    )
}
SURVEYED: Described = {"layout": (AmpliconLayout, "What `survey` found in these reads.")}
AMPLICON: Described = {
    "amplicon": (
        Str,
        "Keep only this amplicon of a pooled run, by its name in the layout, such as 515F-806R.",
    )
}


def survey(
    reads: DemultiplexedReads,
    kmer_matrix: Reference = None,  # type: ignore[assignment]
    f_primer: str | None = None,
    r_primer: str | None = None,
    trunc_len: int | None = None,
    jobs: int = common.JOBS,
) -> Layout:
    layout = with_layout(
        lambda _, found: found, reads, None, kmer_matrix, f_primer, r_primer, trunc_len, jobs
    )
    for amplicon in layout.amplicons:
        print(f"{amplicon.name} ({amplicon.marker}): {amplicon.share:.1%} of the reads")
    return layout


def with_layout(
    work: Callable[[DemultiplexedReads, Layout], Result],
    reads: DemultiplexedReads,
    saved: Layout | None,
    reference: Reference | None,
    f_primer: str | None,
    r_primer: str | None,
    trunc_len: int | None = None,
    jobs: int = common.JOBS,
) -> Result:
    """Survey all samples, whichever of them are to be worked on, or check a saved layout."""
    from ...library import fitting
    from ...library.surveying import SurveySettings
    from ...sequences.strands import votes_of_some

    settings = SurveySettings(f_primer, r_primer, trunc_len or 0)
    votes = votes_of_some(reference.sequences) if reference else None

    def work_on(streams: Any, layout: Layout) -> Result:
        return work(replace(reads, opened=streams), layout)

    with reads.streams(reads.sample_ids(), jobs) as streams:
        return fitting.with_layout(work_on, streams, saved, settings, votes, jobs)


def register(plugin: Plugin) -> None:
    plugin.methods.register_function(
        function=survey,
        name="Find a run's amplicons and primers",
        description=(
            "Learn from many samples how a run's reads are to be cut: each amplicon's primers, "
            "marker, strand, ends and share of the reads. View the result with `metadata "
            "tabulate`. Other actions do this by themselves; keep the layout to give later runs "
            "the same ids."
        ),
        **signature(
            {
                **READS,
                "kmer_matrix": (KmerMatrix, "If given, it tells which primer is the forward one."),
            },
            PRIMERS | TRUNC_LEN | JOBS,
            {"layout": (AmpliconLayout, "A row for each amplicon.")},
        ),
        citations=[CITATIONS["myers1999bitvector"]],
        examples={"survey": _example},
    )


def _example(use: Usage) -> None:
    (layout,) = run(use, "survey", ("layout",), **artifacts(use, reads=example_data.raw_reads))
    layout.assert_has_line_matching("layout.json", '.*"name": "515F".*')
