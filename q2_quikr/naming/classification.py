"""A name for each sequence, as far as the evidence goes."""

from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from .. import defaults as common
from ..defaults import composition as defaults
from ..lineages import Lineage
from ..runtime.threads import map_in_threads, slices
from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from ..sequences.reference import Reference
from ..sequences.strands import lie_backward, spread, strand_votes
from .calibration import calibrate
from .confidence import TERMS, confidences
from .evidence import Findings, IndexedReference
from .names import cut_lineage
from .search.candidates import identities, queries_per_task
from .search.screening import is_screening, share_long_words
from .settings import FitSettings
from .ties import NO_NAMES, TIES, TiedNames, candidates_of
from .tuning import DOUBTFUL_SIMILARITY

UNASSIGNED = -1

_SORTED_BASES = 96
_STRAND_VOTERS = 512
# These take about 100 MB.
_MOST_REMEMBERED = 150_000


@dataclass(frozen=True)
class Classification:
    """What `classify` found for each sequence.

    Attributes
    ----------
    lineages, certainties
        Its lineage as far as the confidence asked for, and the confidence of the last name there.
        With no taxonomy, the lineage is the reference's id.
    nearest, confidences
        The whole lineage of its reference, and the confidence at each level: 0 past its end.
    references, identities
        That reference's index or `UNASSIGNED`, and the share of aligned bases that match it.
    candidates
        The names that it cannot tell apart at the first rank left unnamed.
    """

    lineages: list[Lineage]
    certainties: np.ndarray
    nearest: list[Lineage]
    confidences: np.ndarray
    references: np.ndarray
    identities: np.ndarray
    candidates: list[TiedNames]


def classify(
    reference: Reference,
    sequences: Sequences,
    confidence: float = defaults.CONFIDENCE,
    jobs: int = common.JOBS,
) -> Classification:
    """Name sequences that are free of errors, such as ASVs, on either strand.

    Parameters
    ----------
    sequences
        Mates that do not overlap may be joined by ten or more Ns.
    confidence
        A rank is named if the chance that the name is right is at least this.

    Examples
    --------
    >>> from q2_quikr.composition import train
    >>> gene = np.random.default_rng(0).integers(4, size=300, dtype=np.uint8)
    >>> reference = train(["a"], Sequences.from_codes([gene]), ["f__Family; g__Genus"])
    >>> relative = gene.copy()
    >>> relative[10::20] ^= 1
    >>> found = classify(reference, Sequences.from_codes([gene, relative, gene[::-1].copy()]))
    >>> found.lineages, found.identities.tolist()
    ([('f__Family', 'g__Genus'), ('f__Family',), ()], [1.0, 0.95, 0.0])
    """
    classifier = Classifier(reference, FitSettings(confidence=confidence), jobs)
    placed = classifier.place_either_strand(sequences, jobs)
    names = classifier.indexed.names
    references = placed["reference"].copy()
    nearest = [
        () if found == UNASSIGNED else names.lineages[lineage]
        for found, lineage in zip(references.tolist(), names.lineage_of[references], strict=True)
    ]
    chances = placed["confidences"].tolist()
    named = [cut_lineage(*each, confidence) for each in zip(nearest, chances, strict=True)]
    if reference.labels:
        lineages = [lineage for lineage, _ in named]
        candidates = candidates_of(placed["ties"], references, reference.labels, map(len, lineages))
    else:
        lineages = [() if found == UNASSIGNED else (reference.ids[found],) for found in references]
        candidates = [NO_NAMES] * len(lineages)
    return Classification(
        lineages=lineages,
        certainties=np.array([certainty for _, certainty in named]),
        nearest=nearest,
        confidences=placed["confidences"].copy(),
        references=references,
        identities=placed["identity"].copy(),
        candidates=candidates,
    )


class Classifier:
    """A reference made ready for sequences, with the settings of a run.

    A placement is a record of a sequence's `reference` or `UNASSIGNED`, its `identity`,
    `confidences` and `ties` there, the largest share of its 8-mers in a window (`similarity`), the
    share of its bases outside its spans (`overhang`), and whether it was `turned`.
    """

    def __init__(self, reference: Reference, settings: FitSettings, jobs: int) -> None:
        indexed = IndexedReference(reference, jobs)
        levels, calibration = len(indexed.names.ranks), reference.calibration
        if calibration is None or len(calibration.coefficients) != levels:
            calibration = calibrate(indexed, jobs)
        # The calibration is that of the default settings, whatever a run's are.
        indexed.regularization = settings.regularization
        indexed.min_similarity = settings.min_similarity
        voters = indexed.searchable[0].references[spread(len(reference.ids), _STRAND_VOTERS)]
        self.indexed, self.votes = indexed, strand_votes(cut(reference.sequences, voters))
        self._coefficients = np.reshape(calibration.coefficients, (levels, len(TERMS)))
        self._placement = np.dtype(
            [
                ("reference", np.int64),
                *((name, float) for name in ("identity", "similarity", "overhang")),
                ("confidences", float, (levels,)),
                ("ties", TIES, (levels,)),
                ("turned", bool),
            ]
        )
        self._remembered: dict[bytes, bytes] = {}

    def place_either_strand(self, sequences: Sequences, jobs: int) -> np.ndarray:
        sequences.check()
        backward = lie_backward(sequences, self.votes)
        placed = self._place_all(cut(sequences, flipped=backward), jobs)
        placed["turned"] ^= backward
        return placed

    def place(self, sequences: Sequences, error_rates: np.ndarray, jobs: int) -> np.ndarray:
        """A study's samples share many sequences, so the placements of some are remembered."""
        exact = np.flatnonzero(error_rates == 0)
        texts = cut(sequences, exact)
        text, offsets = texts.codes.tobytes(), texts.offsets.tolist()
        keys = [text[start:end] for start, end in pairwise(offsets)]
        records = list(map(self._remembered.get, keys))
        known = np.array(list(map(bool, records)), bool)
        placed, new = self._unassigned(len(sequences)), np.ones(len(sequences), bool)
        placed[exact[known]] = np.frombuffer(b"".join(filter(None, records)), self._placement)
        new[exact[known]] = False
        self._place_or_turn(sequences, np.flatnonzero(new), error_rates, placed, jobs)
        if len(self._remembered) < _MOST_REMEMBERED:
            fresh = placed[exact[~known]].view(f"V{placed.itemsize}").tolist()
            self._remembered.update(zip(compress(keys, (~known).tolist()), fresh, strict=True))
        return placed

    def forget(self) -> None:
        self._remembered.clear()

    def may_match(self, sequences: Sequences, jobs: int) -> np.ndarray:
        """Mark the sequences that may match a reference, without finding which."""
        index, _ = self.indexed.searchable
        if not is_screening(index):
            return self._place_all(sequences, jobs)["reference"] != UNASSIGNED
        rows = np.arange(len(sequences))
        marks = share_long_words(index, sequences, rows, False, jobs)
        marks[~marks] = share_long_words(index, sequences, rows[~marks], True, jobs)
        return marks

    def _unassigned(self, count: int) -> np.ndarray:
        placed: np.ndarray = np.zeros(count, self._placement)
        placed["reference"] = UNASSIGNED
        return placed

    def _place_all(self, sequences: Sequences, jobs: int) -> np.ndarray:
        placed, count = self._unassigned(len(sequences)), len(sequences)
        self._place_or_turn(sequences, np.arange(count), np.zeros(count), placed, jobs)
        return placed

    def _place_or_turn(
        self,
        sequences: Sequences,
        asked: np.ndarray,
        error_rates: np.ndarray,
        placed: np.ndarray,
        jobs: int,
    ) -> None:
        """Fill in the rows of `placed` that are `asked` for."""
        index, _ = self.indexed.searchable
        screen = is_screening(index) and self.indexed.min_similarity >= defaults.MIN_SIMILARITY

        def place(part: slice) -> None:
            some = rows[part]
            findings = self.indexed.find_evidence(cut(sequences, some, flipped=turned))
            found = self._placements(findings, error_rates[some])
            found["turned"], better = turned, found["similarity"] > placed["similarity"][some]
            placed[some[better]] = found[better]

        for turned in (False, True):
            rows = asked[placed["similarity"][asked] < DOUBTFUL_SIMILARITY]
            if screen and len(rows):
                rows = rows[share_long_words(index, sequences, rows, turned, jobs)]
            if len(rows):
                # Relatives searched in turn find their rows of the index still in the cache.
                starts = cut(sequences, rows, ends=_SORTED_BASES).codes
                rows = rows[np.argsort(starts.view(f"V{_SORTED_BASES}"))]
                tasks = slices(len(rows), queries_per_task(sequences))
                list(map_in_threads(place, tasks, jobs))

    def _placements(self, findings: Findings, error_rates: np.ndarray) -> np.ndarray:
        found, assigned = findings.candidates.comparisons, findings.assigned
        placed = np.zeros(len(assigned), self._placement)
        placed["reference"] = findings.of_chosen(found.references, UNASSIGNED)
        placed["confidences"] = confidences(
            findings, self._coefficients, self.indexed.names.ranks, error_rates
        )
        placed["ties"] = self.indexed.ties_in(findings)
        aligned = identities(findings.candidates, findings.chosen[assigned])
        placed["identity"][assigned] = np.minimum(aligned + error_rates[assigned], 1)
        bases = found.parts["end"] - found.parts["start"]
        spans = found.parts["span_end"] - found.parts["span_start"]
        placed["similarity"] = (found.parts["similarity"] * bases).sum(1) / np.maximum(
            bases.sum(1), 1
        )
        placed["overhang"] = (bases - spans).sum(1, where=spans > 0) / np.maximum(bases.sum(1), 1)
        return placed
