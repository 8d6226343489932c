import pytest

from q2_quikr.composition import Sequences, reconstruct, train
from tests.synthetic import GENES, LABELS


@pytest.fixture(scope="session")
def classify():
    """Reconstruct one sample of text reads or pairs. Return its counts, lineages and stats."""

    def run(reads, genes=GENES, labels=LABELS, **settings):
        reference = train(list(genes), Sequences.from_text(genes.values()), list(labels.values()))
        mates = reads if isinstance(reads, tuple) else (reads,)
        result = reconstruct(reference, {"s": tuple(map(Sequences.from_text, mates))}, **settings)
        return (
            dict(zip(result.feature_ids, result.counts.toarray()[0], strict=True)),
            dict(zip(result.feature_ids, result.lineages, strict=True)),
            result.stats.loc["s"],
        )

    return run
