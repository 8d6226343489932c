"""Usage examples of training and reconstruction. Galaxy runs them as its tests."""

from collections.abc import Callable
from typing import Any

from qiime2.sdk.usage import Usage

from . import example_data

_COMPOSITION = ("table", "taxonomy", "stats")


def run(use: Usage, action: str, outputs: tuple[str, ...], **inputs: Any) -> Any:
    """Run an action, naming each result after its output."""
    return use.action(
        use.UsageAction(plugin_id="quikr", action_id=action),
        use.UsageInputs(**inputs),
        use.UsageOutputNames(**{name: name for name in outputs}),
    )


def visualize(use: Usage, action: str, **inputs: Any) -> Any:
    return run(use, action, ("visualization",), **inputs).visualization


def artifacts(use: Usage, **factories: Callable[[], Any]) -> dict[str, Any]:
    return {name: use.init_artifact(name, factory) for name, factory in factories.items()}


def train(use: Usage) -> None:
    inputs = artifacts(
        use,
        reference_reads=example_data.reference_reads,
        reference_taxonomy=example_data.reference_taxonomy,
    )
    run(use, "train", ("kmer_matrix",), **inputs).kmer_matrix.assert_output_type("KmerMatrix")


def reconstruct(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    expect_genera(run(use, "reconstruct", _COMPOSITION, **inputs))


def reconstruct_features(use: Usage) -> None:
    inputs = artifacts(
        use,
        feature_table=example_data.feature_table,
        sequences=example_data.feature_sequences,
        kmer_matrix=example_data.kmer_matrix,
    )
    expect_genera(run(use, "reconstruct_features", _COMPOSITION, **inputs))


def classify(use: Usage) -> None:
    inputs = artifacts(
        use, reads=example_data.feature_sequences, kmer_matrix=example_data.kmer_matrix
    )
    (classification,) = run(use, "classify", ("classification",), **inputs)
    classification.assert_has_line_matching("taxonomy.tsv", "asv-ref0.*g__Genus0.*")


def reconstruct_partition(use: Usage) -> None:
    inputs = artifacts(use, reads=example_data.reads, kmer_matrix=example_data.kmer_matrix)
    (calls,) = run(
        use, "reconstruct_partition", ("calls",), partition=0, num_partitions=2, **inputs
    )
    calls.assert_has_line_matching("calls.json", '.*"gut".*')


def collate_compositions(use: Usage) -> None:
    inputs = artifacts(use, calls=example_data.calls, kmer_matrix=example_data.kmer_matrix)
    partitions = [inputs.pop("calls")]
    expect_genera(run(use, "collate_compositions", _COMPOSITION, partitions=partitions, **inputs))


def expect_genera(results: Any) -> None:
    results.taxonomy.assert_has_line_matching("taxonomy.tsv", "ref0.*g__Genus0.*")
