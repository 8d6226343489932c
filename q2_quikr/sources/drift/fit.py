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
from .intervals import intervals, tail_for, typical_drift
from .mixture import ALIEN, STRANGER, Mixture, lay_out
from .profiles import Profile, stranger_profile

# With this many, a p-value can be as low as 0.05.
_MOST_OTHER_GROUPS = 19
# The sweeps of each further chain, which asks what would be without a source or with another.
_BRIEFLY = np.arange(60) >= 30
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

    readings = [shares]
    if account.barred.any():
        # Barring features errs against a blank, so its interval reaches as far as it would without.
        lenient = account_of(sink, sources._replace(blanks=[False] * len(sources.own)), stranger)
        again = run_chains(rng, lenient.mixture, run.ends, settings.kept)
        readings.append(_credited(rng, lenient, again)[0])
    low, high = intervals(readings, mean, tail_for(run.draws, account.context.variety), sink.reads)
    sure = np.quantile(shares, _SURE_QUANTILE, axis=0)
    chains = shares.reshape(settings.restarts, -1, len(mean))
    return Posterior(
        mean=mean,
        sd=shares.std(axis=0),
        low=low,
        high=high,
        rhat=split_rhat(chains, resolution=max(1 / sink.reads, _RESOLUTION)),
        chain_gap=np.ptp(chains.mean(axis=1), axis=0),
        assigned=assigned,
        evidence=gains,
        unrelated=unrelated,
        p_value=p_value,
        drift=typical_drift(run.draws),
        supported=(gains >= _EVIDENCE) & (sure >= _SURE_PART * mean) & stands_out,
        refuted=gains < _EVIDENCE,
    )


def account_of(sink: Sample, sources: Sources, stranger: Profile) -> Account:
    """Lay out a sink beside `sources.own`."""
    abundance = np.array(
        [values_at(sink.features, each.features, each.mean) for each in sources.own]
    )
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
