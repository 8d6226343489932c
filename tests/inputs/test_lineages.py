import pytest

from q2_quikr.lineages import RANKS, aligned, join, rank_names, ranks_of, split

PR2 = "Eukaryota;TSAR;Alveolata;Dinoflagellata;Dinophyceae;Peridiniales;Kryptoperidiniaceae"
NINE = ["domain", "supergroup", "division", "subdivision", *RANKS[2:]]
EIGHT = ["domain", "supergroup", "division", *RANKS[2:]]
KINGDOM = ["domain", "kingdom", *RANKS[1:]]


@pytest.mark.parametrize(
    "placeholder",
    [
        *["unidentified", "Unclassified", "unknown", "Unknown_Family", "Ambiguous_taxa", "NA", ""],
        *["uncultured", "uncultured bacterium", "uncultured_Russula", "Russula_unclassified"],
        *["Incertae_sedis", "Incertae Sedis", "Russula_gen_Incertae_sedis", "Other"],
        *["Russula_insertae_sedis_genus", "metagenome", "gut_metagenome", "human_gut"],
        *["Russula_sp", "Russula sp.", "Russula_sp._KB3-12", "sp.", "Russula_X_sp.:plas"],
        *["Russula_X", "Russula_XXX", "Russula_ge", "Lachnospiraceae bacterium 28-4"],
        *["None", "order_Vannellidae"],
        "alpha proteobacterium HIMB59",
    ],
)
@pytest.mark.parametrize("prefix", ["", "s__", "D_6__"])
def test_a_placeholder_is_no_name(placeholder, prefix):
    assert split(f"Fungi;Russula;{prefix}{placeholder}") == ("Fungi", "Russula")
    inner = split(f"Fungi;Russula;{prefix}{placeholder};Named")
    assert inner == ("Fungi", "Russula", prefix, "Named") == split(join(inner))


@pytest.mark.parametrize(
    "name",
    [
        *["Clostridium_X", "Clostridium_XlVa", "Bacillales_Incertae_Sedis_XI", "Family XI"],
        *["Calditenuis sp000494145", "Boeremia_sp_2", "Mycobacterium", "Cyanobacterium", "Gp6"],
        *["Bacillus subtilis subsp. spizizenii", "Candidatus Brocadia--other", "Chloroplast"],
        *["Unruhdinium_kevei", "Spirochaeta", "sphaeroides"],
    ],
)
def test_an_odd_name_is_still_a_name(name):
    assert split(f"Bacteria;Clostridiaceae;{name}")[-1] == name


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        (
            "o__O; f__Muribaculaceae; g__Muribaculaceae; s__Muribaculaceae",
            "o__O; f__Muribaculaceae",
        ),
        ("p__WS1; c__WS1; o__WS1; f__F; g__G", "p__WS1; c__; o__; f__F; g__G"),
        ("p__Chlamydiae; c__Chlamydiae; o__O", "p__Chlamydiae; c__Chlamydiae; o__O"),
        ("g__Aedes; gs__Aedes; s__cinereus", "g__Aedes; gs__Aedes; s__cinereus"),
        ("k__Eukaryota_2759; p__Chordata_7711", "k__Eukaryota; p__Chordata"),
        ("k__K_1; p__P_2", "k__K_1; p__P_2"),
    ],
)
def test_fillers_and_taxon_numbers_are_dropped(label, expected):
    assert join(split(label)) == expected == join(split(expected))


def test_a_label_of_one_level_is_all_that_is_known():
    assert split("Septoria_sp") == ("Septoria_sp",)
    assert split("Unassigned;__;__") == split("unclassified") == ()


@pytest.mark.parametrize("form", ["tax={}", "tax={};", "{}", " {}, "])
def test_sintax_levels_are_split_at_commas(form):
    lineage = split(form.format("d:Bacteria,p:Bacillota,c:Bacilli,g:Listeria"))
    assert lineage == ("d__Bacteria", "p__Bacillota", "c__Bacilli", "g__Listeria")
    assert ranks_of(lineage) == ["domain", "phylum", "class", "genus"]


@pytest.mark.parametrize(
    ("label", "ranks"),
    [
        (f"{PR2};Unruhdinium;Unruhdinium_kevei", NINE),
        (f"{PR2};Kryptoperidiniaceae_X;Kryptoperidiniaceae_X_sp.", NINE[:7]),
        ("Eukaryota;Archaeplastida;Chlorophyta;Chlorophyta_X;C;O;F;G;G_s", NINE),
        ("Eukaryota;Archaeplastida;Chlorophyta;C;O;F;G;G_s", EIGHT),
        ("Eukaryota;Alveolata;Dinoflagellata;C", EIGHT[:4]),
        ("d__Eukaryota;sgr__S;dv__D;dvs__E;c__C;o__O;f__F;g__G;s__S", NINE),
        ("Bacteria;Bacillati;Bacillota;Bacilli;O;F;G;G s", KINGDOM),
        ("Bacteria;Pseudomonadati--other;P;C;O;F;G", KINGDOM[:7]),
        ("Eukaryota;Fungi;Ascomycota;C;O;F;G;G s", KINGDOM),
        ("d__B;k__K;p__P;c__C;o__O;f__F;g__G", KINGDOM[:7]),
        ("domain__Bacteria; phylum__P; genus__G", ["domain", "phylum", "genus"]),
        ("Bacteria;P;C;O;F;G;G s;K-12", [*RANKS, "level 8"]),
        ("k__Fungi;p__P;c__C;o__O;f__F;g__G;s__S;sh__SH1227742.10FU", [*KINGDOM[1:], "level 8"]),
        ("Animalia;Arthropoda;C;O;F;Aedes;Aedes aegypti;BOLD:AAA4210", [*KINGDOM[1:], "level 8"]),
        ("k__K;p__P;xy__X;o__O", ["kingdom", "phylum", "level 3", "order"]),
        (
            "c__C;co__X;o__O;oi__I;f__F;t__T;g__G",
            ["class", "cohort", "order", "infraorder", "family", "tribe", "genus"],
        ),
        ("k__B|g__G|s__S|t__SGB1", ["kingdom", "genus", "species", "strain"]),
        ("k__Eukaryota_2759;p__Chordata_7711", ["kingdom", "phylum"]),
        ("Eukaryota;Ascomycota;C;O;F;G", list(RANKS[:6])),
    ],
)
def test_ranks_come_from_prefixes_or_else_from_the_layout(label, ranks):
    assert ranks_of(split(label)) == rank_names([split(label)]) == ranks


def test_the_whole_taxonomy_decides_the_layout():
    bacterium = split("Bacteria;Terrabacteria;Firmicutes;Firmicutes_X;Bacilli;O;F;G")
    assert rank_names([bacterium, split(PR2)]) == NINE[:8]
    silva = [split(f"Bacteria;P;C;O;F;G{number}") for number in range(3)]
    assert rank_names([*silva, split("Eukaryota;Amorphea;a;b;c;d;e;f;g")])[:7] == list(RANKS)


def test_lineages_that_skip_ranks_are_aligned():
    labels = ["d:B,p:P,c:C,g:G", "d:B,k:K,p:P,c:C,o:O", "Unassigned"]
    assert aligned([split(label) for label in labels]) == (
        ["domain", "kingdom", "phylum", "class", "order", "genus"],
        [("B", "", "P", "C", "", "G"), ("B", "K", "P", "C", "O"), ()],
    )
