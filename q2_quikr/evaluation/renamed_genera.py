"""Genera that a truth and a result call by different names, because the genus was split."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from ..lineages import Lineage
from .common_terms import CommonTerms
from .metrics import shares
from .spelling import folded

# Each genus, with those that its species have moved to. Sharing a family would not do as a rule:
# it would pass Klebsiella for Enterobacter, the very mistake that a mock community should catch.
# In each pair, some species has one name and then the other in two releases of NCBI's taxonomy or
# of RDP's training set.
_MOVED_TO = {
    "Actinomyces": "Schaalia Pauljensenia Gleimia Winkia",
    "Arcobacter": "Aliarcobacter Malaciobacter",
    "Arthrobacter": "Pseudarthrobacter Paenarthrobacter Glutamicibacter Paeniglutamicibacter",
    "Atopobium": "Fannyhessea Lancefieldella",
    "Bacillus": "Priestia Peribacillus Cytobacillus Neobacillus Niallia Weizmannia Heyndrickxia "
    "Alkalihalobacillus Halalkalibacterium Shouchella Halalkalibacter Metabacillus "
    "Mesobacillus Fictibacillus Sutcliffiella Robertmurraya",
    "Bacteroides": "Phocaeicola",
    "Borrelia": "Borreliella",
    "Burkholderia": "Paraburkholderia Caballeronia",
    "Candida": "Nakaseomyces Candidozyma",
    "Chlamydophila": "Chlamydia",
    "Clostridium": "Clostridioides Peptoclostridium Enterocloster Lachnoclostridium Hungatella "
    "Paeniclostridium Paraclostridium Ruminiclostridium Acetivibrio Thomasclavelia",
    "Cryptococcus": "Papiliotrema Solicoccozyma Naganishia Vishniacozyma",
    "Eubacterium": "Agathobacter Anaerobutyricum Lachnospira Holdemanella",
    "Geobacillus": "Parageobacillus",
    "Gluconacetobacter": "Komagataeibacter",
    "Halomonas": "Vreelandella",
    "Lactobacillus": "Limosilactobacillus Lactiplantibacillus Lacticaseibacillus "
    "Ligilactobacillus Levilactobacillus Latilactobacillus Lentilactobacillus "
    "Companilactobacillus Fructilactobacillus Apilactobacillus Liquorilactobacillus "
    "Secundilactobacillus Loigolactobacillus Paucilactobacillus Schleiferilactobacillus",
    "Methylobacterium": "Methylorubrum",
    "Mycobacterium": "Mycolicibacterium Mycobacteroides Mycolicibacter",
    "Mycoplasma": "Mycoplasmoides Mycoplasmopsis Metamycoplasma Mesomycoplasma Malacoplasma",
    "Ochrobactrum": "Brucella",
    "Prevotella": "Segatella Hoylesella Leyella Xylanibacter Hallella",
    "Propionibacterium": "Cutibacterium Acidipropionibacterium Arachnia",
    "Pseudomonas": "Stutzerimonas Halopseudomonas",
    "Rhodobacter": "Cereibacter",
    "Ruminococcus": "Mediterraneibacter",
    "Sinorhizobium": "Ensifer",
    "Staphylococcus": "Mammaliicoccus",
}
_SYNONYMS = {
    pair
    for old, moved in _MOVED_TO.items()
    for new in folded(moved).split()
    for pair in ((folded(old), new), (new, folded(old)))
}


def with_genera_paired(terms: CommonTerms, tables: Sequence[sparse.spmatrix]) -> CommonTerms:
    """File each observed genus under the missed one that it is another name for.

    `tables` are the counts of the truth and then of each result. A name that the truth's own
    taxonomy uses is never paired: that taxonomy tells the two genera apart.
    """
    if "genus" not in terms.ranks:
        return terms
    level = terms.ranks.index("genus")
    truth, *results = terms.lineages
    expected = _genus_shares(truth, tables[0], level)
    homes = {lineage[level]: lineage[: level + 1] for lineage in truth}
    lineages, renamed = [truth], []
    for result, counts in zip(results, tables[1:], strict=True):
        observed = _genus_shares(result, counts, level)
        strangers = [name for name in observed if name not in homes]
        pairs = []
        for name in expected:
            others = [other for other in strangers if (_key(name), _key(other)) in _SYNONYMS]
            # A few stray reads under the old name do not make it found.
            if sum(observed[other] for other in others) > observed[name]:
                pairs += [(name, other) for other in others]
        claims = Counter(other for _, other in pairs)
        pairs = [(name, other) for name, other in pairs if claims[other] == 1]
        moves = {other: homes[name] for name, other in pairs}
        lineages.append([_moved(lineage, level, moves) for lineage in result])
        renamed += pairs
    unmet = {name: like for name, like in terms.unmet.items() if name not in dict(renamed)}
    return replace(terms, lineages=lineages, unmet=unmet, renamed=sorted(set(renamed)))


def _key(genus: str) -> str:
    """Drop GTDB's suffix, as in Phocaeicola_A."""
    return folded(genus).partition(" ")[0]


def _genus_shares(lineages: Sequence[Lineage], counts: sparse.spmatrix, level: int) -> Counter:
    totals: Counter = Counter()
    of_features = np.asarray(shares(counts).sum(axis=0)).ravel()
    for lineage, share in zip(lineages, of_features, strict=False):
        if share and lineage[level]:
            totals[lineage[level]] += share
    return totals


def _moved(lineage: Lineage, level: int, moves: dict[str, Lineage]) -> Lineage:
    genus = lineage[level]
    if genus not in moves:
        return lineage
    home = moves[genus]
    return (*home, *(name.replace(genus, home[-1], 1) for name in lineage[level + 1 :]))
