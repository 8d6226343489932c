"""`denoise` beside USEARCH 12, if that is on the PATH, and DADA2."""

from collections import Counter

from ..accuracy import mocks
from ..accuracy import variants as accuracy
from ..peers import denoisers
from .measure import compared

TITLE = "`denoise`, on one thread"
NOVASEQ = "Spike-ins, NovaSeq"


def beside_usearch(work, raw, trimmed, score):
    tables, ours = accuracy.ours(raw)
    theirs, to_variants, to_table = denoisers.usearch_unoise3(trimmed)
    yield compared(work, ours, "USEARCH 12", to_table, f"{score(tables)}, against {score(theirs)}")
    yield compared("The same", ours, "USEARCH 12, with no table", to_variants)


def rows():
    samples = accuracy.samples_of("Good run", accuracy.SEED)
    raw, trimmed = [each.raw for each in samples], [each.trimmed for each in samples]
    genes = mocks.true_genes(NOVASEQ)

    def error(tables: list[Counter[str]]) -> str:
        return f"L1 {accuracy.scores([each.truth for each in samples], tables)[2]:.3f}"

    def spike_ins(tables: list[Counter[str]]) -> str:
        found = {next((gene for gene in genes if each[25:-25] in gene), "") for each in tables[0]}
        return f"{len(found - {''})} spike-ins in {len(tables[0])} variants"

    work = "4 × 6,000 simulated pairs"
    tables, ours = accuracy.ours(raw)
    theirs, seconds = denoisers.dada2(trimmed, accuracy.DESIGNS["Good run"][1])
    yield compared(work, ours, "DADA2", seconds, f"{error(tables)}, against {error(theirs)}")
    if denoisers.USEARCH:
        yield from beside_usearch("The same", raw, trimmed, error)
        real = mocks.samples_of(NOVASEQ)
        yield from beside_usearch("100,000 real NovaSeq pairs", real, real, spike_ins)
