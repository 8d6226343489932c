"""A table's source samples, pooled as each model needs them and only once."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from ..defaults import sources as defaults
from ..runtime.seeds import generator
from .blanks import Kits
from .cases import Case, Lineup, without
from .classic import fit as classic
from .drift.fit import Candidates
from .drift.profiles import SourceProfile, source_profile
from .samples import Sample, rarefy, summed
from .settings import Settings
from .verdicts import alike_sources


class Study:
    """`counts` is positive 64-bit integers, sorted within each row. Threads may share a study."""

    def __init__(
        self, counts: sparse.csr_matrix, cases: Sequence[Case], settings: Settings, seed: int
    ) -> None:
        self.counts, self.settings, self.random_seed = counts, settings, seed
        self.depths = np.asarray(counts.sum(axis=1)).ravel()
        # Room for every source, but not for every pool that `loo` makes and uses once.
        lineups = [cases[0].lineup, *cases[0].study] if cases else []
        room = 2 * sum(map(len, lineups)) + 16
        self.kits = Kits(counts, cases, settings)
        self.pool = lru_cache(room)(self._pool)
        self.profile = lru_cache(room)(self._profile)
        self.alike = lru_cache(16)(self._alike)

    def sample(self, row: int) -> Sample:
        return Sample.of_row(self.counts, row)

    def reads(self, rows: Sequence[int]) -> int:
        return int(self.depths[list(rows)].sum())

    def usable(self, lineup: Lineup) -> Lineup:
        least = 1 if self.settings.classic else defaults.MIN_SOURCE_READS
        return tuple((name, rows) for name, rows in lineup if self.reads(rows) >= least)

    def candidates(self, case: Case, lineup: Lineup) -> Candidates:
        """Gather what the default model needs, given the sources that it is to sample."""
        own = {name: self.profile(name, rows) for name, rows in lineup}
        by_source = {name: {profile.identity: profile} for name, profile in own.items()}
        for of_group in case.study:
            for name, rows in self.usable(without(case.row, of_group)):
                if not self.settings.is_blank(name):
                    profile = self.profile(name, rows)
                    by_source.setdefault(name, {})[profile.identity] = profile
        rivals = [
            [other for key, other in sorted(by_source[name].items()) if key != profile.identity]
            for name, profile in own.items()
        ]
        study = {key: profile for each in by_source.values() for key, profile in each.items()}
        return Candidates(list(own.values()), rivals, [study[key] for key in sorted(study)])

    def _samples(self, rows: Sequence[int]) -> list[Sample]:
        return [self.sample(row) for row in rows if self.depths[row]]

    def _pool(self, name: str, rows: tuple[int, ...]) -> Sample:
        settings = self.settings
        rng = generator(self.random_seed, "source", name.casefold())
        if settings.classic:
            return classic.pool(rng, self._samples(rows), settings)
        depth, replace = settings.source_rarefaction_depth, settings.sample_with_replacement
        return rarefy(rng, summed(self._samples(rows)), depth, replace).without_zeros()

    def _profile(self, name: str, rows: tuple[int, ...]) -> SourceProfile:
        rarefied = self.settings.source_rarefaction_depth
        return source_profile([self.pool(name, rows)] if rarefied else self._samples(rows))

    def _alike(self, lineup: Lineup) -> list[list[int]]:
        return alike_sources([self.pool(name, rows) for name, rows in lineup])
