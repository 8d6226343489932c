"""The variants of a seeded, made-up run. Any change to a result shows here."""

import numpy as np

from tests.library.made_runs import V3_V4, run_of, tables_of
from tests.synthetic import GENES, substituted


def test_the_variants_and_fates_of_a_poor_run():
    rng = np.random.default_rng(5)
    genes = [GENES[f"r{number}"][:420] for number in range(24)]
    members = {gene: int(600 / (rank + 1) ** 1.6) for rank, gene in enumerate(genes)}
    members |= {substituted(gene, rng.integers(420)): members[gene] // 25 for gene in genes[:4]}
    chimeras = {genes[0][:200] + gene[200:]: 4 for gene in genes[1:5]}
    tables, stats = tables_of({"s": run_of(members | chimeras, V3_V4, 300, seed=5, worst=5)})
    error = sum(abs(tables["s"][each] - reads) for each, reads in members.items())
    assert (len(tables["s"].keys() & members), len(tables["s"].keys() - members)) == (26, 0)
    assert error == 12
    assert stats.loc["s", ["reads", "kept", "chimeric"]].tolist() == [1264, 1248, 16]
