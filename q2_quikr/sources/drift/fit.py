"""One sink's posterior under the default model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..blanks import leaked_features
from ..posterior import Posterior, split_rhat
from ..samples import Sample, values_at
from ..settings import Settings
from .attribution import Context, Credit, attribute, luck_for
from .chains import Run, evidence, run_chains, starts
from .mixture import ALIEN, STRANGER, Mixture, lay_out
from .profiles import Profile, stranger_profile

# With this many, a p-value can be as low as 0.05.
_MOST_OTHER_GROUPS = 19
# The sweeps of each further chain, which asks what would be without a source or with another.
_BRIEFLY = np.arange(60) >= 30
# An interval leaves out this part of the draws on each side, over the root of the number of
# sources up to nine, since more give more ways to err. With a source that is plainly unchanged the
# draws can be taken at their word. Both were set to miss about 5% of real mixtures' shares.
_TAIL, _TAIL_IF_UNCHANGED, _UNCHANGED = 0.027, 0.025, 0.02
# Chains that differ by much less than this have settled.
_RESOLUTION = 0.03
# A source is supported by this much evidence, if this quantile of its share is a good part of
# its mean, and if at most this part of the other groups' samples have as much evidence.
_EVIDENCE, _SURE_QUANTILE, _SURE_PART, _RIVALS = 2.5, 0.25, 0.5, 0.1


class Sources(NamedTuple):
    """What a sink is explained by.

    Attributes
    ----------
    own
        Its sources.
    blanks
        Marks those that are blanks.
    others
        For each other group, its sample of each of those sources, or None.
    known
        Every source of the study, once each.
    """

    own: Sequence[Profile]
    blanks: Sequence[bool]
    others: Sequence[Sequence[Profile | None]]
    known: Sequence[Profile]


class Account(NamedTuple):
    """A sink and a set of sources, ready to sample. `barred` is as `lay_out` takes it."""

    mixture: Mixture
    context: Context
    barred: np.ndarray


def fit(rng: np.random.Generator, sink: Sample, sources: Sources, settings: Settings) -> Posterior:
    """Sample the sources of a sink, and weigh each against its absence and against strangers."""
    stranger = stranger_profile(sink, sources.known)
    account = account_of(sink, sources, stranger)
    mixture = account.mixture
    run = run_chains(rng, mixture, starts(mixture, settings.restarts), settings.kept)
    shares, assigned = _credited(rng, account, run)
    mean = assigned.sum(axis=0) / sink.reads
    gains = np.array([evidence(rng, mixture, run, each, _BRIEFLY) for each in range(len(mean))])

    unrelated, p_value = np.full((2, len(mean)), np.nan)
    stands_out = np.ones(len(mean), bool)
    for source, scores in _score_others(rng, sink, sources, stranger).items():
        their_shares, their_gains = np.transpose(scores)
        rivals = np.count_nonzero(their_gains >= gains[source])
        unrelated[source], p_value[source] = their_shares.mean(), (1 + rivals) / (1 + len(scores))
        stands_out[source] = rivals == 0 or p_value[source] <= _RIVALS

    present = run.draws.size[:, :ALIEN] > 0
    log_drift = (run.draws.drift[:, :ALIEN] * present).sum(axis=0) / present.sum(axis=0).clip(1)
    drift = np.exp(log_drift) * present.any(axis=0)
    unchanged = present.all(axis=0)[:-1] & (drift[:-1] + account.context.variety < _UNCHANGED)
    tail = _TAIL_IF_UNCHANGED if unchanged.any() else _TAIL / np.sqrt(min(len(unchanged), 9))
    low, sure, high = np.quantile(shares, [tail, _SURE_QUANTILE, 1 - tail], axis=0)
    if account.barred.any():
        # Barring features errs against a blank, so its interval reaches as far as it would without.
        lenient = account_of(sink, sources._replace(blanks=[False] * len(sources.own)), stranger)
        again = run_chains(rng, lenient.mixture, run.ends, settings.kept)
        ends = np.quantile(_credited(rng, lenient, again)[0], [tail, 1 - tail], axis=0)
        low, high = np.minimum(low, ends[0]), np.maximum(high, ends[1])
    # The reads are only a sample of the community, and no model of it is right to a percent.
    variance = (mean * (1 - mean)).clip(0)
    margin = (1 + np.sqrt(sink.reads * variance)) / sink.reads + 0.005 + 0.08 * variance
    chains = shares.reshape(settings.restarts, -1, len(mean))
    return Posterior(
        mean=mean,
        sd=shares.std(axis=0),
        low=(np.minimum(low, mean) - margin).clip(0, 1),
        high=(np.maximum(high, mean) + margin).clip(0, 1),
        rhat=split_rhat(chains, resolution=max(1 / sink.reads, _RESOLUTION)),
        chain_gap=np.ptp(chains.mean(axis=1), axis=0),
        assigned=assigned,
        evidence=gains,
        unrelated=unrelated,
        p_value=p_value,
        drift=drift,
        supported=(gains >= _EVIDENCE) & (sure >= _SURE_PART * mean) & stands_out,
        refuted=gains < _EVIDENCE,
    )


def account_of(sink: Sample, sources: Sources, stranger: Profile) -> Account:
    abundance = np.array([values_at(sink.features, *each[:2]) for each in sources.own])
    barred = leaked_features(sink.counts, abundance) & np.array(sources.blanks)[:, None]
    likeness = np.sqrt(abundance * sink.counts).sum(axis=1) ** 4 + 1e-30
    context = Context(
        variety=np.array([each.variety for each in sources.own]),
        likeness=likeness / likeness.sum(),
        strangers=bool(sources.others),
    )
    return Account(lay_out(sink, sources.own, stranger, barred), context, barred)


def _credited(rng: np.random.Generator, account: Account, run: Run) -> tuple[np.ndarray, ...]:
    """Return draws of the shares, and mean reads by feature. The Unknown is the last column."""
    drawn, counts = run.draws.shares, account.mixture.counts
    reads = run.reads[:, np.argsort(counts.order)]
    credit = attribute(run.draws, account.context, luck_for(rng, len(drawn)))

    def mean_rate(rates: np.ndarray, of: np.ndarray) -> np.ndarray:
        weights = of + 1e-12
        return ((rates * weights).sum(axis=0) / weights.sum(axis=0))[:, None]

    known = mean_rate(credit.own, drawn[:, :STRANGER]) * reads[:STRANGER]
    claims = []
    for rates, component in ((credit.stranger, STRANGER), (credit.alien, ALIEN)):
        open_to_claim = reads[component] * ~account.barred
        known += mean_rate(rates, drawn[:, [component]]) * open_to_claim
        claims.append(rates * open_to_claim.sum(axis=1) / (reads[component].sum() + 1e-12))
    unknown = np.maximum(counts.reads[np.argsort(counts.order)] - known.sum(axis=0), 0)
    return Credit(credit.own, *claims).shares(drawn), np.column_stack([known.T, unknown])


def _score_others(
    rng: np.random.Generator, sink: Sample, sources: Sources, stranger: Profile
) -> dict[int, list[tuple[float, float]]]:
    """Explain the sink by other groups' samples. Return each source's shares and evidence."""
    scores: dict[int, dict[bytes, tuple[float, float]]] = {}
    for group in rng.permutation(len(sources.others))[:_MOST_OTHER_GROUPS]:
        theirs = sources.others[group]
        swapped = [other or own for other, own in zip(theirs, sources.own, strict=True)]
        account = account_of(sink, sources._replace(own=swapped), stranger)
        run = run_chains(rng, account.mixture, starts(account.mixture, 1), _BRIEFLY)
        shares = _credited(rng, account, run)[1].sum(axis=0) / sink.reads
        for source, profile in enumerate(theirs):
            if profile is not None:
                gain = evidence(rng, account.mixture, run, source, _BRIEFLY)
                scores.setdefault(source, {})[profile.identity] = (shares[source], gain)
    return {source: list(of_source.values()) for source, of_source in scores.items()}
