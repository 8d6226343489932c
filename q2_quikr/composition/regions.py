"""Several regions of one gene, to the one mixture of organisms that explains them all."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..library.layout import Layout
from ..naming.classification import UNASSIGNED, Classifier
from ..naming.search.candidates import Candidates, compare_pairs, nearest_references
from ..naming.search.index import build_index
from ..runtime.rounding import whole_counts
from ..sequences.codes import AMBIGUOUS, Sequences, offsets_of
from ..sequences.cutting import cut
from . import tuning
from .tables import heaviest
from .whole_sample import Shares

# A variant, a reference that it could be of, how likely that is, and their row of `Candidates`.
_LINK = np.dtype(
    [*((name, np.int64) for name in ("variant", "column", "region", "pair")), ("fit", float)]
)


def region_of(layout: Layout, number: int) -> int:
    """Amplicons whose reads start with no primer are one region together.

    Which of them a read is given to depends on how far it reaches, and so on its organism.
    """
    amplicon = layout.amplicons[number]
    return number if amplicon.primers and not amplicon.starts_bare else len(layout.amplicons)


def solve_regions(
    classifier: Classifier,
    sequences: Sequences,
    placements: np.ndarray,
    reads: np.ndarray,
    regions: np.ndarray,
) -> Shares:
    """Return a placement for each organism, and its reads, from variants on the reference's strand.

    A region that shares no organism with another, as one of another gene, stays as it is.
    """
    regions = np.unique(regions, return_inverse=True)[1]
    pairs, links = _link(classifier, sequences, placements, regions)
    regions = _stretches(pairs, links, regions.max() + 1)[regions]
    links["region"] = regions[links["variant"]]
    panels = _panels(links, reads, regions)[regions]
    alone = np.ones(len(reads), bool)
    shares = []
    for panel in np.unique(panels):
        own = links[panels[links["variant"]] == panel]
        if len(np.unique(own["region"])) > 1:
            alone[own["variant"]] = False
            taken, abundances = _mixture(own, reads)
            counts = whole_counts(abundances, int(reads[np.unique(own["variant"])].sum()))
            rows = heaviest(own["column"] << 16 | own["region"], taken)
            rows = rows[(taken[rows] >= 0.5) & (counts[own["column"][rows]] > 0)]
            rows = np.union1d(rows, heaviest(own["column"], taken))
            columns, placed = _name(classifier, sequences, placements, pairs, own[rows])
            shares.append((placed, counts[columns]))
    shares.append((placements[alone], reads[alone]))
    placed, counts = zip(*shares, strict=True)
    return np.concatenate(placed), np.concatenate(counts)


def _link(
    classifier: Classifier, sequences: Sequences, placements: np.ndarray, regions: np.ndarray
) -> tuple[Candidates, np.ndarray]:
    """Compare each variant with the nearest of the sample's likely references."""
    genes = classifier.indexed.reference.sequences
    references = np.union1d(placements["reference"], _held_widely(classifier, sequences, regions))
    chosen = references.searchsorted(placements["reference"])
    index = build_index(cut(genes, references), np.arange(len(references)))
    listed = nearest_references(index, sequences)
    keys = listed["query"].astype(np.int64) << 32 | listed["slot"]
    variants, columns = np.divmod(np.union1d(keys, np.arange(len(chosen)) << 32 | chosen), 1 << 32)
    pairs = compare_pairs(
        genes, sequences, variants, references[columns], classifier.indexed.min_similarity
    )

    rows = np.flatnonzero(np.isfinite(pairs.distances))
    links = np.zeros(len(rows), _LINK)
    links["variant"], links["column"], links["pair"] = variants[rows], columns[rows], rows
    links["region"] = regions[links["variant"]]
    differences = pairs.distances[rows] * sequences.lengths[links["variant"]]
    fewest = _least_by(links["variant"], differences)
    # A reference that matches one of a region's variants is no account of a further one.
    cells = links["column"] * (regions.max() + 1) + links["region"]
    claimed = _least_by(cells, differences)
    excess = differences - fewest + (differences - np.maximum(claimed, fewest))

    def fits_for(novelty: np.ndarray) -> np.ndarray:
        return np.exp(-excess / (tuning.EXACTNESS + tuning.NOVELTY * novelty))

    # A novel organism differs from its reference in most regions, though in one it may happen to
    # match another exactly. So a link is also excused what its reference differs by in the other
    # regions that it fits. One that lacks the organism says nothing of that.
    fitting = np.flatnonzero(fits_for(fewest) >= tuning.LEAST_FIT)
    firsts = fitting[np.unique(cells[fitting], return_index=True)[1]]
    columns, here = links["column"], np.isin(cells, cells[firsts])
    sums, shown = (
        np.bincount(columns[firsts], each, len(references))[columns]
        for each in (claimed[firsts], None)
    )
    elsewhere = (sums - here * claimed) / np.maximum(shown - here, 1)
    links["fit"] = fits = fits_for(np.maximum(fewest, elsewhere))
    return pairs, links[fits >= tuning.LEAST_FIT]


def _held_widely(classifier: Classifier, sequences: Sequences, regions: np.ndarray) -> np.ndarray:
    """Return the references that most regions list. Each region alone may tie them with others."""
    index, _ = classifier.indexed.searchable
    listed, count = nearest_references(index, sequences), regions.max() + 1
    held = np.zeros((len(index.references), count), bool)
    held[listed["slot"], regions[listed["query"]]] = True
    slots = np.flatnonzero(np.bincount(np.flatnonzero(held) // count) >= tuning.WIDELY * count)
    return index.references[slots]


def _least_by(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    least = np.full(groups.max(initial=0) + 1, np.inf)
    np.minimum.at(least, groups, values)
    return least[groups]


def _stretches(pairs: Candidates, links: np.ndarray, count: int) -> np.ndarray:
    """Number the sets of amplicons that cover one stretch of the references that they share.

    Such are a cocktail's, whose primers each suit other organisms. Their reads must be added up,
    since none of them shows the whole sample.
    """
    starts, ends, places = _pieces(pairs, links)
    rows, sides = np.nonzero(ends > starts)
    cells = links["column"][rows], links["region"][rows]
    firsts, lasts = np.full((2, links["column"].max(initial=0) + 1, count), np.nan)
    np.fmin.at(firsts, cells, places[rows, sides])
    np.fmax.at(lasts, cells, (places + ends - starts)[rows, sides])
    alike = np.zeros((count, count), bool)
    for region in range(count):
        first, last = (each[~np.isnan(firsts[:, region])] for each in (firsts, lasts))
        both = np.minimum(last, last[:, [region]]) - np.maximum(first, first[:, [region]])
        either = np.maximum(last, last[:, [region]]) - np.minimum(first, first[:, [region]])
        alike[region] = np.nansum(both, 0) > tuning.ONE_STRETCH * np.nansum(either, 0)
    return connected_components(alike, directed=False)[1]


def _pieces(pairs: Candidates, links: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return by link and mate where a variant's bases start, end, and lie in the gene."""
    parts = pairs.comparisons.parts[links["variant"]]
    starts, ends = (parts["start"] + parts[end] for end in ("span_start", "span_end"))
    return starts, ends, pairs.comparisons.windows["start"][links["pair"]]


def _panels(links: np.ndarray, reads: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """Number the sets of regions that are of one gene: one's references are mostly another's."""
    count = regions.max() + 1
    seen = np.zeros((links["column"].max(initial=0) + 1, count), bool)
    seen[links["column"], links["region"]] = True
    linked = np.ones(len(links), bool), (links["variant"], links["column"])
    elsewhere = sparse.csr_matrix(linked, (len(reads), len(seen))) @ seen
    depths = np.bincount(regions, reads)
    own = sparse.csr_matrix((reads / depths[regions], (regions, np.arange(len(reads)))))
    # A trace of another amplicon is likelier another library's, and must have no say.
    deep = depths >= tuning.LEAST_REGION * depths.max()
    joined = (own @ elsewhere >= tuning.ONE_GENE) & np.outer(deep, deep)
    return connected_components(joined, directed=False)[1]


def _mixture(links: np.ndarray, reads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the reads that each link takes, and each column's share of the sample.

    A variant's reads are shared among its references by their abundances, which are their mean
    shares of the regions. So a reference that explains every region starves one that explains some.
    """
    variants, columns, regions = (links[name].copy() for name in ("variant", "column", "region"))
    _, firsts = np.unique(variants, return_index=True)
    depths = np.bincount(regions[firsts], reads[variants[firsts]])
    # A deep region counts no more than another, since primers, not depth, limit what it tells.
    says = depths / (depths + tuning.TELLING_DEPTH)
    worth, fits = (says / np.maximum(depths, 1))[regions] * reads[variants], links["fit"].copy()
    # Of references that the panel cannot tell apart, the first is given a lead, and takes all.
    abundances = np.linspace(2, 1, columns.max() + 1)
    for power in np.repeat([1, tuning.SHARPENING, 1], tuning.ROUNDS):
        claims = abundances[columns] ** power * fits
        parts = claims / np.bincount(variants, claims)[variants]
        abundances = np.bincount(columns, parts * worth) + 1e-100

    # Where most regions show an organism, one that should and does not has a primer that misses it.
    taken = parts * reads[variants]
    seen = sparse.coo_matrix((taken, (columns, regions)), (len(abundances), len(depths))).toarray()
    expected = np.outer(abundances / says.sum(), depths)
    missed = ((seen < tuning.MISSED * expected) & (expected > tuning.SURELY_SEEN)) @ says
    return taken, abundances / (says.sum() - missed * (2 * missed < says.sum()))


def _name(
    classifier: Classifier,
    sequences: Sequences,
    placements: np.ndarray,
    pairs: Candidates,
    links: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Lay each column's variants where they lie in its gene, and place that as one sequence."""
    links = links[np.argsort(links["column"], kind="stable")]
    columns, firsts, sizes = np.unique(links["column"], return_index=True, return_counts=True)
    starts, ends, places = _pieces(pairs, links)
    several = np.flatnonzero(sizes > 1)
    rows, sides = np.nonzero((ends > starts) & np.repeat(sizes > 1, sizes)[:, None])
    pieces = cut(sequences, links["variant"][rows], starts[rows, sides], ends[rows, sides])
    genes = _laid_out(
        pieces, columns[several].searchsorted(links["column"][rows]), places[rows, sides]
    )
    placed = placements[links["variant"][firsts]]
    joint = classifier.place(genes, np.zeros(len(genes)), 1)
    found = joint["reference"] != UNASSIGNED
    placed[several[found]] = joint[found]
    # The search lets one reference stand for others of its lineage, which may be the exact one.
    own = pairs.comparisons.references[links["pair"][firsts]]
    lineages = classifier.indexed.names.lineage_of
    exact = np.add.reduceat(pairs.distances[links["pair"]], firsts) == 0
    exact &= lineages[own] == lineages[placed["reference"]]
    placed["reference"][exact], placed["identity"][exact] = own[exact], 1.0
    return columns, placed


def _laid_out(pieces: Sequences, genes: np.ndarray, places: np.ndarray) -> Sequences:
    """Put each piece at its place in its gene, with unknown bases between them.

    >>> pieces = Sequences.from_text(["GT", "ACG", "C", "AA"])
    >>> _laid_out(pieces, np.array([0, 0, 0, 1]), np.array([7, 5, 11, 3])).to_text()
    ['ACGTNNC', 'AA']
    """
    places = places - _least_by(genes, places).astype(np.int64)
    lengths = np.zeros(genes.max(initial=-1) + 1, np.int64)
    np.maximum.at(lengths, genes, places + pieces.lengths)
    offsets = offsets_of(lengths)
    codes = np.full(offsets[-1], AMBIGUOUS, np.uint8)
    shifts = np.repeat(offsets[genes] + places - pieces.offsets[:-1], pieces.lengths)
    codes[np.arange(len(shifts)) + shifts] = pieces.codes
    return Sequences(codes, offsets)
