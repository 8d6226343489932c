"""The plugin that QIIME 2 loads."""

from qiime2.plugin import Plugin

from . import __version__
from .registration import composition, evaluation, pipelines, sources, variants
from .registration.common import CITATIONS
from .types import design_sheet, inputs, lineage_fasta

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

inputs.register(plugin)
lineage_fasta.register(plugin)
design_sheet.register(plugin)
composition.register(plugin)
variants.register(plugin)
sources.register(plugin)
evaluation.register(plugin)
pipelines.register(plugin)
