"""Made-up studies in which every read has a known origin. The kit's features come last."""

import numpy as np

OWN, KIT = 300, 80


class Laboratory:
    def __init__(self, seed, molecules=40):
        self.rng, self.molecules = np.random.default_rng(seed), molecules
        self.kit = self.community(slice(OWN, None), 1.5)

    def community(self, features, unevenness=2.0):
        shares = np.zeros(OWN + KIT)
        shares[features] = self.rng.lognormal(0, unevenness, len(shares[features]))
        return shares / shares.sum()

    def person(self, community):
        """Return a community as one host has it: other amounts, and a third of it missing."""
        size = len(community)
        shares = community * self.rng.lognormal(0, 1.2, size) * (self.rng.random(size) > 0.33)
        return shares / shares.sum()

    def well(self, own, contamination, reads=20_000, kit=None):
        """A few molecules of the kit are amplified, so most of its features are missing."""
        drawn = self.rng.multinomial(self.molecules, self.kit if kit is None else kit)
        drawn = self.rng.gamma(drawn + 1e-9)
        shares = (1 - contamination) * own + contamination * drawn / drawn.sum()
        return self.rng.multinomial(reads, shares / shares.sum())

    def blank(self, reads=5000, kit=None):
        return self.well(0, 1, reads, kit)

    def dilutions(self):
        mock = self.community(slice(8), 0.5)
        return [self.well(mock, share) for share in np.repeat(np.geomspace(0.001, 0.8, 7), 2)]

    def skin_and_stools(self, shares):
        """Every sample also holds a few reads of the others, as after index hopping."""
        skin, gut = self.community(slice(150)), self.community(slice(150, OWN))
        loads = [*shares, *np.geomspace(2e-4, 3e-3, 12)]
        kinds = [skin] * len(shares) + [gut] * 12
        return [
            self.well(0.998 * self.person(kind) + 0.001 * (skin + gut), load)
            for kind, load in zip(kinds, loads, strict=True)
        ]


def removed_and_lost(samples, removed):
    """Return the shares of the kit's reads, and of the samples' own, that were removed."""
    samples, removed = np.array(samples), removed.toarray()[: len(samples)]
    parts = slice(OWN, None), slice(OWN)
    return [removed[:, part].sum() / max(samples[:, part].sum(), 1) for part in parts]


def true_shares(samples):
    return np.array([well[OWN:].sum() / well.sum() for well in samples])
