"""The plugin that QIIME 2 loads."""

from qiime2.plugin import Plugin

from . import __version__
from .plugin.actions import (
    classify,
    cross_validate,
    decontaminate,
    denoise,
    evaluate,
    gibbs,
    plot_contaminants,
    plot_sources,
    profile,
    profile_variants,
    reconstruct,
    simulate,
    summarize,
    survey,
    track_sources,
    train,
)
from .plugin.described import CITATIONS
from .plugin.types import (
    amplicon_layout,
    decontamination_stats,
    denoising_stats,
    design_sheet,
    inputs,
    kmer_matrix,
    lineage_fasta,
    reconstruction_stats,
    sample_parts,
    tracking_part,
    uncertainty,
)

plugin = Plugin(
    name="quikr",
    version=__version__,
    website="https://library.qiime2.org",
    package="q2_quikr",
    short_description="Amplicon composition and source tracking.",
    description=(
        "Finds what is in each amplicon sample (Quikr), where each community came from "
        "(SourceTracker's model), and how far to trust both."
    ),
    citations=list(CITATIONS.values()),
)

_TYPES = (
    inputs,
    lineage_fasta,
    design_sheet,
    kmer_matrix,
    amplicon_layout,
    reconstruction_stats,
    sample_parts,
    denoising_stats,
    uncertainty,
    tracking_part,
    decontamination_stats,
)
_ACTIONS = (
    train,
    reconstruct,
    classify,
    denoise,
    gibbs,
    plot_sources,
    decontaminate,
    plot_contaminants,
    simulate,
    cross_validate,
    evaluate,
    summarize,
    survey,
    profile,
    profile_variants,
    track_sources,
)
for module in (*_TYPES, *_ACTIONS):
    module.register(plugin)
