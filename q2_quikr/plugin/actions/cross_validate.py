"""The `cross-validate` action."""

from dataclasses import asdict, replace
from functools import partial

from q2_types.feature_data import FeatureData, Taxonomy
from qiime2.plugin import Int, Plugin, Range
from qiime2.sdk.usage import Usage

from ... import defaults as common
from ... import lineages
from ...defaults import composition as fitting
from ...defaults import evaluation as defaults
from ...defaults.composition import MAX_K
from ...evaluation.simulation_plan import SimulationPlan
from ...io.fasta import Fasta
from ...io.taxonomy import TaxonomyTable
from ...sequences.reference import TrainingSummary
from .. import example_data
from ..described import (
    CITATIONS,
    CONFIDENCE,
    FITTING,
    PRIMERS,
    RANDOM_SEED,
    AnySequences,
    signature,
)
from ..examples import artifacts, visualize
from .simulate import DESIGN, depth_up_to, read_templates


def cross_validate(
    output_dir: str,
    reference_reads: Fasta,
    reference_taxonomy: TaxonomyTable,
    f_primer: str | None = None,
    r_primer: str | None = None,
    folds: int = defaults.FOLDS,
    repeats: int = defaults.REPEATS,
    reads_per_sample: int = defaults.READS_PER_SAMPLE,
    diversity: int = defaults.DIVERSITY,
    abundance_model: str = defaults.ABUNDANCE_MODEL,
    abundance_parameter: float | None = None,
    read_length: int = defaults.READ_LENGTH,
    read_length_sd: float = defaults.READ_LENGTH_SD,
    substitution_rate: float = defaults.SUBSTITUTION_RATE,
    homopolymer_errors: bool = defaults.HOMOPOLYMER_ERRORS,
    chimera_rate: float = defaults.CHIMERA_RATE,
    k: int = fitting.K,
    method: str = fitting.METHOD,
    regularization: float = fitting.REGULARIZATION,
    fit_window: bool = fitting.FIT_WINDOW,
    min_similarity: float = fitting.MIN_SIMILARITY,
    random_seed: int = common.RANDOM_SEED,
    jobs: int = common.JOBS,
    confidence: float = fitting.CONFIDENCE,
) -> None:
    from ...composition.held_out import TrainedOnPart
    from ...evaluation import cross_validation
    from ...evaluation.expected_error import ExpectedError
    from ...naming.settings import FitSettings
    from ...reports.cross_validation import cross_validation_page
    from ...reports.page import write_page
    from ...runtime.threads import with_progress

    design = SimulationPlan(
        reads_per_sample=reads_per_sample,
        diversity=diversity,
        abundance_model=abundance_model,
        abundance_parameter=abundance_parameter,
        read_length=read_length,
        read_length_sd=read_length_sd,
        substitution_rate=substitution_rate,
        homopolymer_errors=homopolymer_errors,
        chimera_rate=chimera_rate,
    )
    settings = asdict(
        FitSettings(
            method=method,
            regularization=regularization,
            fit_window=fit_window,
            min_similarity=min_similarity,
            confidence=confidence,
        )
    )
    templates = read_templates(reference_reads, k, f_primer, r_primer, jobs)
    ids, amplicons = templates.ids, templates.sequences
    labels = reference_taxonomy.labels_of(ids)

    truth = [lineages.split(label) for label in labels]
    train = partial(TrainedOnPart, replace(templates, labels=labels), settings, jobs)
    rounds = cross_validation.cross_validate(
        amplicons, truth, train, design, folds, repeats, random_seed
    )
    found = ExpectedError.of(list(with_progress(rounds, folds * repeats, "fold")))

    described = {
        "references": f"{len(ids):,} of {templates.summary.given:,}",
        "f_primer": f_primer or "none",
        "r_primer": r_primer or "none",
        "folds": folds,
        "repeats": repeats,
        **asdict(design) | {"abundance_parameter": design.decay},
        "k": k,
        **settings,
        "random_seed": random_seed,
    }
    write_page(cross_validation_page(found, described, _notices(templates.summary)), output_dir)


def _notices(summary: TrainingSummary) -> list[str]:
    notices = []
    if not (summary.f_primer or summary.r_primer):
        notices.append(
            "No primers were given, so reads start at each reference's first base. Unless the "
            "reference is already cut to your region, give your primers."
        )
    if summary.without_primers > 0.1 * summary.given:
        notices.append(
            f"The primers match {summary.given - summary.without_primers:,} of "
            f"{summary.given:,} references. The rest are left out."
        )
    if summary.too_short:
        notices.append(f"Left out for being shorter than k: {summary.too_short:,} references.")
    return notices


def register(plugin: Plugin) -> None:
    plugin.visualizers.register_function(
        function=cross_validate,
        name="Estimate the error to expect from a reference",
        description=(
            "Holds out part of a reference, simulates reads of your region from both parts, and "
            "reconstructs them with the rest. The report says to which rank names can be "
            "trusted, for known and for novel organisms, how often a name is too specific, and "
            "whether `confidence` is calibrated for this reference and region."
        ),
        citations=[CITATIONS["koslicki2013quikr"], CITATIONS["edgar2018accuracy"]],
        examples={"cross_validate": _cross_validate_example},
        **signature(
            inputs={
                "reference_reads": (AnySequences, "The marker genes that you would train on."),
                "reference_taxonomy": (FeatureData[Taxonomy], "The lineage of every reference."),
            },
            parameters={
                **PRIMERS,
                "folds": (
                    Int % Range(2, defaults.MAX_FOLDS, inclusive_end=True),
                    "How many parts the reference is split into. Each is held out once.",
                ),
                "repeats": (
                    Int % Range(1, defaults.MAX_REPEATS, inclusive_end=True),
                    "How many different splits to average over. The Quikr paper used 10.",
                ),
                **DESIGN,
                **depth_up_to(defaults.MAX_READS_PER_FOLD_SAMPLE),
                "k": (Int % Range(1, MAX_K, inclusive_end=True), "The k to train with."),
                **FITTING,
                **CONFIDENCE,
                **RANDOM_SEED,
            },
        ),
    )


def _cross_validate_example(use: Usage) -> None:
    inputs = artifacts(
        use,
        reference_reads=example_data.reference_reads,
        reference_taxonomy=example_data.reference_taxonomy,
    )
    design = {"folds": 3, "reads_per_sample": 500}
    report = visualize(use, "cross_validate", **inputs, **example_data.PRIMERS, **design)
    report.assert_has_line_matching("fold-means.tsv", "genus\tnovel\t.*")
