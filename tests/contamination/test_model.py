"""The model of contamination, on arrays."""

import numpy as np
import pytest
from scipy import stats as oracle

from benchmarks.data import blank_studies, source_studies
from q2_quikr.contamination import chances, decontaminate
from q2_quikr.contamination.kit import kit_of
from tests.contamination.studies import KIT, OWN, Laboratory, removed_and_lost, true_shares


def run(samples, blanks, kinds=None, **options):
    controls = [None] * len(samples) + (kinds or [True] * len(blanks))
    return decontaminate([*samples, *blanks], controls, **options)


def test_the_distributions_are_scipys():
    counts, means, scatter = np.array([0, 1, 7, 300]), np.array([0.2, 3, 9, 100]), 0.7
    expected = oracle.nbinom(1 / scatter, 1 / (1 + means * scatter))
    assert chances.log_negative_binomial(counts, means, scatter) == pytest.approx(
        expected.logpmf(counts)
    )
    assert chances.chance_of_as_many(counts, means, scatter) == pytest.approx(
        expected.sf(counts - 1)
    )


@pytest.mark.parametrize("seed", range(3))
def test_contaminants_that_the_blank_missed_go_from_a_dilution_series(seed):
    laboratory = Laboratory(seed, molecules=25)
    samples, blank = laboratory.dilutions(), laboratory.blank()
    removed, stats = run(samples, [blank])
    shown = np.sum(samples, axis=0)[blank > 0].sum() / np.sum(samples, axis=0)[OWN:].sum()
    rightly, lost = removed_and_lost(samples, removed)
    assert shown < 0.8 and rightly > 0.9 and lost == 0
    assert list(stats["contamination"][:-1]) == pytest.approx(true_shares(samples), abs=0.1)


@pytest.mark.parametrize("shares", [np.geomspace(0.05, 0.6, 12), np.full(12, 0.4)])
@pytest.mark.parametrize("measured", [False, True])
def test_the_residents_of_skin_stay_although_they_go_with_the_kit(shares, measured):
    laboratory = Laboratory(4)
    samples, blanks = laboratory.skin_and_stools(shares), [laboratory.blank() for _ in range(3)]
    dna = np.append(1 / (true_shares(samples) + 1e-4), [0] * 3) if measured else None
    removed, stats = run(samples, blanks, concentrations=dna)
    rightly, lost = removed_and_lost(samples, removed)
    assert rightly > 0.8 and lost < 0.002
    truth, stats = true_shares(samples), stats[:-3]
    inside = (stats["contamination-low"] <= truth) & (truth <= stats["contamination-high"])
    assert inside.mean() > 0.8


def test_the_manuals_example_in_which_a_marker_drops_out():
    samples = [[100, 0, 100, 99_800], [3000, 2000, 2000, 93_000], [30_000, 0, 25_000, 45_000]]
    removed = run(samples, [[60_000, 35_000, 0, 5000]]).removed.toarray()[:3]
    assert removed[:, :3].tolist() == [sample[:3] for sample in samples]
    assert removed[:, 3].sum() < 2000


def test_a_common_resident_stays_although_the_blanks_hold_it_too():
    laboratory = Laboratory(5)
    gut = 0.8 * laboratory.community(slice(1, OWN))
    gut[0] = 0.2
    samples = [laboratory.well(gut, share) for share in np.geomspace(0.002, 0.1, 16)]
    blanks = [laboratory.blank() for _ in range(6)]
    for blank, reads in zip(blanks, (500, 300, 400, 6000, 0, 0), strict=True):
        blank[0] = reads
    removed, _ = run(samples, blanks)
    assert removed[:, 0].sum() < 0.04 * np.sum(samples, axis=0)[0]
    assert removed_and_lost(samples, removed)[0] > 0.85


def test_an_infection_by_one_of_the_kits_organisms_stays():
    laboratory = Laboratory(6, molecules=500)
    samples, culprit = laboratory.dilutions(), np.argsort(laboratory.kit)[-3]
    samples[4][culprit] += 8000
    removed, _ = run(samples, [laboratory.blank(), laboratory.blank()])
    assert removed[4, culprit] < 100
    assert removed[13, culprit] > 0.5 * samples[13][culprit]


@pytest.mark.parametrize(("reads", "least"), [(30, 0.2), (300, 0.2), (300, 0.002), (20_000, 0.002)])
def test_a_failed_well_changes_nothing_for_the_rest(reads, least):
    laboratory = Laboratory(7, molecules=10**6)
    gut = laboratory.community(slice(OWN))
    samples = [laboratory.well(laboratory.person(gut), c) for c in np.geomspace(least, 0.2, 60)]
    removed, stats = run([*samples, laboratory.blank(reads)], [laboratory.blank()])
    assert removed_and_lost(samples, removed) == pytest.approx([1, 0], abs=0.01)
    assert stats["note"][60] == "mostly-contamination"


@pytest.mark.parametrize("reads", [100, 20_000])
@pytest.mark.parametrize("alike", [False, True])
def test_a_blank_that_is_all_leakage_takes_nothing(reads, alike):
    laboratory = Laboratory(8)
    gut = laboratory.community(slice(OWN))
    samples = [laboratory.well(gut if alike else laboratory.person(gut), 0) for _ in range(8)]
    removed, stats = run(samples, [laboratory.rng.multinomial(reads, samples[0] / 20_000)])
    assert removed.sum(axis=1).max() < 100
    assert stats["leakage"][8] > 0.9


@pytest.mark.parametrize("empty_blanks", [0, 4])
def test_a_blank_that_met_with_an_accident_takes_nothing(empty_blanks):
    """It holds soil: that of the study's own samples, or beside empty blanks, a stranger's."""
    laboratory = Laboratory(13)
    soil, litter = laboratory.community(slice(150), 1), laboratory.community(slice(150, OWN))
    owns = [
        part * laboratory.person(soil) + (1 - part) * litter for part in np.geomspace(0.01, 1, 30)
    ]
    samples = [laboratory.well(own, 0) for own in owns]
    spilt = soil if empty_blanks else np.mean(owns[-4:], axis=0)
    spilt = spilt * laboratory.rng.lognormal(0, 0.7, len(spilt))
    blanks = [laboratory.well(spilt / spilt.sum(), 0), *[0 * samples[0]] * empty_blanks]
    assert removed_and_lost(samples, run(samples, blanks).removed)[1] < 0.02


def test_soil_that_spilt_into_two_blanks_of_eight_is_not_the_kit():
    laboratory = Laboratory(15, molecules=300)
    soil, litter = laboratory.community(slice(150), 1), laboratory.community(slice(150, OWN))
    owns = [
        part * laboratory.person(soil) + (1 - part) * litter for part in np.geomspace(0.01, 1, 30)
    ]
    samples = [laboratory.well(own, 0.01) for own in owns]
    blanks = [laboratory.well(soil, 0.05) for _ in range(2)] + [
        laboratory.blank(600) for _ in range(6)
    ]
    rightly, lost = removed_and_lost(samples, run(samples, blanks).removed)
    assert rightly > 0.8 and lost < 0.01


@pytest.mark.parametrize(
    ("seed", "blanks", "molecules"),
    [(16, 40, 8), (28, 9, 40), (22, 6, 8), (19, 3, 8), (20, 6, 3)],
)
def test_blanks_that_hold_only_what_strayed_from_samples_take_nothing(seed, blanks, molecules):
    """Each meal is of a few kinds of prey, and each blank holds a few molecules of some meals."""
    laboratory = Laboratory(seed)
    rng, prey = laboratory.rng, laboratory.community(slice(OWN), 1.5)
    meals = rng.gamma(3 * prey + 1e-9, size=(400, len(prey)))
    samples = np.array([laboratory.well(meal / meal.sum(), 0, 2000) for meal in meals])
    strayed = [
        rng.multinomial(molecules, rng.choice(samples, 3).sum(axis=0) / 6000) for _ in range(blanks)
    ]
    controls = (30 * rng.gamma(np.array(strayed) + 1e-9)).astype(int)
    assert removed_and_lost(samples, run(samples, controls).removed)[1] < 0.02


@pytest.mark.parametrize("blanks", [3, 6, 12])
def test_stray_molecules_of_what_every_stool_holds_take_nothing(blanks):
    laboratory = Laboratory(23)
    rng, gut = laboratory.rng, laboratory.community(slice(OWN))
    samples = [laboratory.well(laboratory.person(gut), 0) for _ in range(30)]
    strayed = rng.multinomial(8, np.mean(samples, axis=0) / 20_000, blanks)
    controls = (60 * rng.gamma(strayed)).astype(int)
    assert removed_and_lost(samples, run(samples, controls).removed)[1] < 0.02


@pytest.mark.parametrize(
    ("parts", "reads"),
    [([1] * 5 + [0] * 7, 300), ([1, 1, 0, 0], 300), ([0.6] * 4, 300), ([0.6] * 4, 10_000)],
)
def test_a_positive_control_that_spilt_into_the_blanks_keeps_its_reads(parts, reads):
    """The stools hold a little of it too, in step with their kit."""
    laboratory = Laboratory(2)
    gut, mock = laboratory.community(slice(8, OWN)), laboratory.community(slice(8), 0.5)
    samples = [laboratory.well(mock, 0.001) for _ in range(2)] + [
        laboratory.well(laboratory.person(gut) + share / 10 * mock, share)
        for share in np.geomspace(0.001, 0.2, 30)
    ]
    removed, _ = run(samples, [laboratory.well(mock, 1 - part, reads) for part in parts])
    assert removed[:2].sum() < 200
    assert removed_and_lost(samples, removed)[0] > 0.5


def test_a_positive_control_that_is_a_trace_in_every_well_keeps_its_reads():
    """Its features follow the kit, but it lacks the rest of the kit."""
    laboratory = Laboratory(3, molecules=20)
    gut, mock = laboratory.community(slice(4, OWN)), laboratory.community(slice(4), 0.3)
    samples = [laboratory.well(0.35 * mock + 0.65 * gut, 0.001) for _ in range(2)] + [
        laboratory.well(laboratory.person(gut) + 0.04 * share * mock, share)
        for share in np.geomspace(0.001, 0.5, 100)
    ]
    removed, _ = run(samples, [laboratory.well(mock, 0.96) for _ in range(10)])
    assert removed[:2].sum() < 400


@pytest.mark.parametrize(("odd_plates", "named"), [(2, False), (1, True)])
def test_a_kit_that_only_a_few_plates_met_goes_too(odd_plates, named):
    laboratory = Laboratory(0, molecules=100)
    usual = laboratory.community(slice(OWN, OWN + 60), 1.5)
    odd, gut = laboratory.community(slice(OWN + 60, None), 1), laboratory.community(slice(OWN))
    kits, shares = [odd] * odd_plates + [usual] * (10 - odd_plates), np.geomspace(0.005, 0.5, 8)
    samples = [laboratory.well(laboratory.person(gut), c, kit=kit) for kit in kits for c in shares]
    batches = [*np.repeat(range(10), 8), *range(10)] if named else None
    removed, _ = run(samples, [laboratory.blank(kit=kit) for kit in kits], batches=batches)
    assert removed_and_lost(samples, removed) == pytest.approx([1, 0], abs=0.02)


def test_the_estimate_counts_the_kit_that_cannot_be_picked_out_among_residents():
    errors, left = [], []
    for seed in range(18, 24):
        laboratory = Laboratory(seed, molecules=30)
        samples = laboratory.skin_and_stools(np.geomspace(0.1, 0.5, 12))
        stats, truth = run(samples, [laboratory.blank()]).stats[:12], true_shares(samples[:12])
        errors.append(stats["contamination"] - truth)
        left.append(truth - stats["share-removed"])
    assert abs(np.mean(errors)) < np.mean(left) / 3


@pytest.mark.parametrize(("share", "note"), [(0.4, "none"), (0.48, "mostly-contamination")])
def test_a_sample_that_is_nearly_half_kit_is_flagged(share, note):
    laboratory = Laboratory(19, molecules=10**6)
    gut = laboratory.community(slice(OWN))
    samples = [laboratory.well(gut, each) for each in (share, 0.1, 0.01, 0.001)]
    assert run(samples, [laboratory.blank()]).stats["note"][0] == note


@pytest.mark.parametrize("named", [False, True])
def test_each_of_many_batches_may_have_a_kit_of_its_own(named):
    laboratory = Laboratory(17, molecules=1000)
    kits = [
        laboratory.community(slice(start, start + 10), 1) for start in range(OWN, OWN + KIT, 10)
    ]
    gut, shares = laboratory.community(slice(OWN)), np.geomspace(0.003, 0.4, 6)
    samples = [laboratory.well(laboratory.person(gut), c, kit=kit) for kit in kits for c in shares]
    batches = [*np.repeat(range(8), 6), *range(8)] if named else None
    removed, _ = run(samples, [laboratory.blank(kit=kit) for kit in kits], batches=batches)
    assert removed_and_lost(samples, removed) == pytest.approx([1, 0], abs=0.03)


def test_samples_that_are_mostly_kit_are_not_taken_for_the_origin_of_the_blanks():
    laboratory = Laboratory(14, molecules=10**6)
    own = laboratory.community(slice(3), 0.5)
    samples = [laboratory.well(own, share) for share in np.linspace(0.6, 1, 30)]
    removed, stats = run(samples, [laboratory.blank(2000) for _ in range(5)])
    assert removed_and_lost(samples, removed) == pytest.approx([1, 0], abs=0.02)
    assert stats["leakage"].max() < 0.1


def test_both_kits_go_when_one_kind_of_blank_is_rare():
    laboratory = Laboratory(9, molecules=300)
    kits = [laboratory.community(part, 1) for part in (slice(OWN, OWN + 40), slice(OWN + 40, None))]
    gut, samples = laboratory.community(slice(OWN)), []
    for share in np.geomspace(0.003, 0.5, 24):
        part = laboratory.rng.random()
        kit = part * kits[0] + (1 - part) * kits[1]
        samples.append(laboratory.well(laboratory.person(gut), share, kit=kit))
    blanks = [laboratory.blank(kit=kits[number == 0]) for number in range(12)]
    removed = run(samples, blanks, ["PCR"] + ["extraction"] * 11).removed.toarray()
    for kit in kits:
        assert removed[:, kit > 0].sum() > 0.9 * np.array(samples)[:, kit > 0].sum()
    assert removed[:, :OWN].sum() < 500


def test_concentrations_reveal_what_enters_after_the_blank():
    laboratory = Laboratory(10, molecules=200)
    samples = laboratory.dilutions()
    blank = np.zeros(OWN + KIT, int)
    dna = np.append(1 / true_shares(samples), np.nan)
    assert run(samples, [blank]).removed.nnz == 0
    removed, stats = run(samples, [blank], concentrations=dna)
    rightly, lost = removed_and_lost(samples, removed)
    assert rightly > 0.8 and lost == 0
    assert (stats["contamination-high"][:-1] == 1).all()


def test_batches_borrow_a_kit_that_they_share():
    laboratory = Laboratory(11, molecules=15)
    samples = laboratory.skin_and_stools(np.geomspace(0.05, 0.6, 12))
    blanks = [laboratory.blank() for _ in range(5)]
    together = removed_and_lost(samples, run(samples, blanks).removed)
    removed, stats = run(samples, blanks, batches=[*"abcdef" * 4, *"abcde"])
    assert removed_and_lost(samples, removed) == pytest.approx(together, abs=0.05)
    assert list(stats.loc[5, ["controls", "note"]]) == [0, "borrowed-kit"] and stats["removed"][5]


def test_a_resident_of_one_batch_may_be_the_kit_of_another():
    laboratory = Laboratory(12, molecules=2000)
    kits = [laboratory.community(part, 1) for part in (slice(OWN, OWN + 40), slice(OWN + 40, None))]
    gut, culprit = laboratory.community(slice(OWN)), kits[0].argmax()
    samples = [laboratory.well(gut, c, kit=kit) for kit in kits for c in np.geomspace(0.01, 0.5, 8)]
    samples[-1][culprit] = 1500
    blanks = [laboratory.blank(kit=kit) for kit in kits]
    assert run(samples, blanks).removed[15, culprit] == 1500
    removed, _ = run(samples, blanks, batches=[*"a" * 8, *"b" * 8, "a", "b"])
    assert removed[15, culprit] < 50 and removed[7, culprit] == samples[7][culprit]


def test_the_kit_of_one_sink_leaves_out_what_leaked_from_it():
    kit = kit_of([[3600, 2700, 1800, 900, 600, 400]], [[800, 600, 400, 200, 4800, 3200]])
    assert kit.profile == pytest.approx([0.4, 0.3, 0.2, 0.1, 0, 0], abs=0.01)
    assert kit.in_samples[0] == pytest.approx([800, 600, 400, 200, 0, 0], abs=25)
    assert not kit_of([[0, 3]], [[5, 5]]).profile.any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"controls": [True]}, "2 rows, but there are 1 controls"),
        ({"controls": [True, "PCR"]}, "both controls and samples"),
        ({"concentrations": [1, 2, 3]}, "3 concentrations"),
        ({"keep_features": [2]}, "has 2, but the table has 2 columns"),
        ({"counts": [[1, 0.5], [1, 1]]}, "holds 0.5"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        decontaminate(**{"counts": [[1, 2], [3, 4]], "controls": [False, True]} | options)


@pytest.mark.current_lane
@pytest.mark.usefixtures("shared_data")
@pytest.mark.parametrize(
    ("name", "least"), [("Karstens", 0.9), ("Staggered", 0.4), ("Salter", 0.9)]
)
def test_real_dilutions_lose_the_kit_and_keep_their_own(name, least):
    study = blank_studies.public(blank_studies.DILUTIONS[name])
    removed = decontaminate(study.counts, study.is_blank).removed.toarray()
    lost, dirt = removed[study.truth > 0].sum(), (study.counts - study.truth)[~study.is_blank].sum()
    assert removed.sum() - lost > least * dirt and lost < 0.005 * study.truth.sum()


@pytest.mark.current_lane
@pytest.mark.usefixtures("shared_data")
def test_soils_keep_their_reads_although_the_blanks_hold_their_commonest_organisms():
    counts, metadata = source_studies.load("blanks-soil")
    kinds = metadata["design"].where(metadata["kind"] == "blank", "")
    removed, stats = decontaminate(counts.to_numpy(), list(kinds))
    assert stats["share-removed"][(metadata["design"] == "soil or litter").to_numpy()].mean() < 0.05
    lost, held = removed[:, counts.columns == "motu9959"].toarray().ravel(), counts["motu9959"]
    assert lost.sum() < 0.02 * held.sum() and (lost / held).mean() < 0.02


@pytest.mark.current_lane
@pytest.mark.usefixtures("shared_data")
@pytest.mark.parametrize("measured", [False, True])
def test_no_skin_study_loses_its_commonest_resident_to_a_trace_in_the_stools(measured):
    """That trace is as far below the skin as the stools' kit is, so it seems to follow the kit."""
    rng = np.random.default_rng(259)
    study = blank_studies.skin_beside_stool(rng, (0.3, 0.5), 30, 1)
    dna = study.concentrations if measured else None
    removed = decontaminate(study.counts, study.is_blank, concentrations=dna).removed.toarray()
    assert removed[study.truth > 0].sum() < 0.005 * study.truth.sum()
