"""Amplicon reads of known composition."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..defaults import JOBS, RANDOM_SEED
from ..runtime.seeds import generator
from ..runtime.threads import map_in_threads
from ..sequences.codes import AMBIGUOUS, Sequences, offsets_of
from .sequencer import sequence_reads
from .simulation_plan import SimulationPlan

_BASES_PER_BATCH = 2**22


@dataclass(frozen=True)
class SimulatedSample:
    """A community whose reads are made on demand, and are the same each time.

    Attributes
    ----------
    members
        Each member's index among the templates, the most abundant by design first.
    counts
        Each member's reads, which may be none. A chimera counts for the parent it starts in.
    amplicons
        Each member's sequence, with ambiguous bases settled.
    """

    name: str
    members: np.ndarray
    counts: np.ndarray
    amplicons: Sequences
    design: SimulationPlan
    random_seed: int

    def batches(self, jobs: int = JOBS) -> Iterator[Sequences]:
        """Yield the reads, in random order, a few megabases at a time."""
        order = generator(self.random_seed, "order", self.name)
        origins = order.permutation(np.repeat(np.arange(len(self.members)), self.counts))
        # Homopolymer errors can make a read longer than its amplicon.
        longest = 2 * int(self.amplicons.lengths.max())
        size = max(1, _BASES_PER_BATCH // longest)

        def batch(first: int) -> Sequences:
            random = generator(self.random_seed, "reads", self.name, first)
            return self._sequence(origins[first : first + size], origins, longest, random)

        return map_in_threads(batch, range(0, len(origins), size), jobs)

    def reads(self, jobs: int = JOBS) -> Sequences:
        """Return all the reads at once."""
        batches = list(self.batches(jobs))
        return Sequences(
            np.concatenate([batch.codes for batch in batches]),
            offsets_of(np.concatenate([batch.lengths for batch in batches])),
        )

    def _sequence(
        self, origins: np.ndarray, pool: np.ndarray, longest: int, random: np.random.Generator
    ) -> Sequences:
        design, size = self.design, len(origins)
        lengths = np.full(size, longest)
        if design.read_length:
            drawn = random.normal(design.read_length, design.read_length_sd, size)
            lengths = np.rint(drawn).clip(1, longest).astype(np.int64)
        chimeric = random.random(size) < design.chimera_rate
        partners = np.where(chimeric, random.choice(pool, size), origins)
        return Sequences(
            *sequence_reads(
                self.amplicons.codes,
                self.amplicons.offsets,
                origins,
                partners,
                lengths,
                float(design.substitution_rate),
                bool(design.homopolymer_errors),
                random,
            )
        )


def simulate_sample(
    templates: Sequences,
    design: SimulationPlan,
    name: str = "sample",
    random_seed: int = RANDOM_SEED,
) -> SimulatedSample:
    """Draw a community from `templates`, whose reads start at each template's first base.

    Parameters
    ----------
    templates
        References, cut to the amplicon with `cut_amplicons` if the reads are to follow primers.
    name
        With the seed, it decides every draw. Designs that differ only in how they are
        sequenced get the same community under the same name.

    Examples
    --------
    >>> design = SimulationPlan(reads_per_sample=2, read_length=4, substitution_rate=0)
    >>> sample = simulate_sample(Sequences.from_text(["GATTACA"]), design)
    >>> sample.counts.tolist(), sample.reads().to_text()
    ([2], ['GATT', 'GATT'])
    """
    candidates = np.flatnonzero(templates.lengths)
    if not len(candidates):
        raise ValueError("No reference holds any base. Check the file that was imported.")
    random = generator(random_seed, "community", name)
    members = random.choice(candidates, min(design.diversity, len(candidates)), replace=False)
    counts = random.multinomial(design.reads_per_sample, design.abundances(len(members)))
    amplicons = templates.take(members)
    # An N is a gap in our knowledge: the organism itself has one base there.
    unknown = amplicons.codes >= AMBIGUOUS
    amplicons.codes[unknown] = random.integers(AMBIGUOUS, size=unknown.sum())
    return SimulatedSample(name, members, counts, amplicons, design, random_seed)
