import gzip
import random
import re

import pandas as pd
import pytest
from qiime2 import Artifact
from qiime2.plugin import ValidationError

from q2_quikr.io.lineage_fasta import read_lineage_fasta
from tests.synthetic import labels_of

BACILLUS = "Bacteria;Bacillota;Bacilli;Bacillales;Bacillaceae;Bacillus"
WITH_KINGDOM = BACILLUS.replace(";", ";Bacillati;", 1)
GTDB = "d__Bacteria;p__Bacillota_A;c__C;o__O;f__F;g__Oenococcus;s__Oenococcus oeni"
UNITE = "k__Fungi;p__Ascomycota;c__C;o__O;f__unidentified;g__Orbilia;s__Orbilia_sp"
PR2 = "Eukaryota;TSAR;Alveolata;Dinoflagellata;Dinophyceae;O;F;Unruhdinium;Unruhdinium_kevei"
YEAST = "Eukaryota;Amorphea;Obazoa;Opisthokonta;Nucletmycea;Fungi;Dikarya;Saccharomyces"
MIDORI = "Eukaryota_2759;Chordata_7711;C_1;O_2;Percidae_8165;Perca_8167;Perca fluviatilis_8168"
PERCH = "Eukaryota;Chordata;C;O;Percidae;Perca;Perca fluviatilis"
HEADERS = {
    f"AB1.1.1450 {BACILLUS};Bacillus sp. [x] 5": ("AB1.1.1450", BACILLUS),
    f"AB2.1.1450 {WITH_KINGDOM};metagenome": ("AB2.1.1450", WITH_KINGDOM),
    f"AB3.1.1450 {BACILLUS}": ("AB3.1.1450", BACILLUS),
    f"AB4.1.1800 {YEAST};Saccharomyces cerevisiae (baker's yeast)": ("AB4.1.1800", YEAST),
    "AB5.1.1450 Bacteria;Cyanobacteriota;C;Chloroplast;Oryza sativa": (
        "AB5.1.1450",
        "Bacteria;Cyanobacteriota;C;Chloroplast",
    ),
    f"RS_GCF_1.1~NZ_1.1 {GTDB} [location=1..9] [ssu_len=9]": ("RS_GCF_1.1~NZ_1.1", GTDB),
    f"Orbilia_sp|KT222408|SH522011.07FU|reps|{UNITE}": ("KT222408", UNITE),
    f"UDB016649|{UNITE}|SH1281904.10FU": ("UDB016649", UNITE),
    f"AB6.1.1740_U|18S_rRNA|nucleus|strain 5|{PR2.replace(';', '|')}": ("AB6.1.1740_U", PR2),
    'S1 Mycobacterium sp.; B5\tLineage=Root;rootrank;Bacteria;domain;"Actinobacteria";phylum;'
    "Actinobacteridae;subclass;Actinomycetales;order;unclassified_Actinomycetales;": (
        "S1",
        "d__Bacteria;p__Actinobacteria;c__;o__Actinomycetales",
    ),
    'S2\tRoot;Bacteria;"P";C;Actinobacteridae;O;Corynebacterineae;F;G': (
        "S2",
        "Bacteria;P;C;O;F;G",
    ),
    "AJ1\tMycobacterium x; Type\tdomain__Bacteria; phylum__P": (
        "AJ1",
        "domain__Bacteria;phylum__P",
    ),
    "X1;size=2;tax=d:Bacteria,p:Bacillota,c:Bacilli,g:Listeria;": (
        "X1",
        "d__Bacteria;p__Bacillota;c__Bacilli;o__;f__;g__Listeria",
    ),
    "X2_U;tax=k:Eukaryota,d:TSAR,p:Alveolata-Ciliophora": (
        "X2_U",
        "d__Eukaryota;sgr__TSAR;p__Alveolata-Ciliophora",
    ),
    "Bacteria;Bacillota;Clostridia UCG-014;": ("ref15", "Bacteria;Bacillota;Clostridia UCG-014"),
    f"{BACILLUS};Bacillus_x(RS_GCF_000009045.1)": ("ref16", f"{BACILLUS};Bacillus_x"),
    f"001 {BACILLUS};Bacillus × é": ("001", f"{BACILLUS};Bacillus × é"),
    f"001\t100\t{BACILLUS};": ("001_2", BACILLUS),
    f"AB594923;{UNITE}": ("AB594923", UNITE),
    f"EUK1101699.1;{BACILLUS}": ("EUK1101699.1", BACILLUS),
    f"MG1.1.<1.>690###root_1;{MIDORI}": ("MG1.1.<1.>690", PERCH),
    f"MG2.1.<1.>690\troot_1;{MIDORI}": ("MG2.1.<1.>690", PERCH),
    MIDORI: ("ref23", PERCH),
    "MG3.1.1.9;tax=k:Eukaryota_2759,p:Chordata_7711": ("MG3.1.1.9", "k__Eukaryota;p__Chordata"),
    "MG4.1.1.9\troot_1;cellularroot_cellular_organisms_131567;domain_Eukaryota_2759;"
    "clade_Opisthokonta_33154;kingdom_Metazoa_33208;phylum_Chordata_7711": (
        "MG4.1.1.9",
        "d__Eukaryota;k__Metazoa;p__Chordata",
    ),
    "ABCD001-20|COI-5P|Korea, South|Animalia,Chordata,C,None,F,Sub,None,Perca,Perca x,None": (
        "ABCD001-20",
        "k__Animalia;p__Chordata;c__C;o__;f__F;g__Perca;s__Perca x",
    ),
    "ABCD002-20|COI-5P||Animalia,Chordata,C,O,F,None,Perca,None,None": (
        "ABCD002-20",
        "k__Animalia;p__Chordata;c__C;o__O;f__F;g__Perca",
    ),
    "MN1.1.658 Perca fluviatilis": ("MN1.1.658", "g__Perca;s__Perca fluviatilis"),
    f"G1 {GTDB.replace(';', '|')}": ("G1", GTDB),
    f"G2|{UNITE.replace(';', '|')}": ("G2", UNITE),
}
TEXT = "".join(f">{header}\n..acgu\nRN-T\n" for header in HEADERS)


def imported(kind, data, folder):
    (folder / "download").write_bytes(data)
    return Artifact.import_data(
        f"FeatureData[{kind}]", str(folder / "download"), "LineageFASTAFormat"
    )


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        gzip.compress(TEXT.encode()),
        TEXT.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    ],
    ids=["plain", "gzipped", "as Windows saves it"],
)
def test_each_databases_header_gives_its_id_and_lineage(data, tmp_path):
    expected = {name: label.replace(";", "; ") for name, label in HEADERS.values()}
    assert labels_of(imported("Taxonomy", data, tmp_path)) == expected
    sequences = imported("Sequence", data, tmp_path).view(pd.Series)
    assert sequences.map(str).to_dict() == dict.fromkeys(expected, "ACGTRNT")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b">a A;B\nAC\n>b clone 5 from soil\nAC\n", "line 3 holds no lineage: 'b clone 5"),
        (b">a;size=3;\nAC\n", "line 1 holds no lineage"),
        (b">a A;B\n>b A;B\nAC\n", "line 1 has no sequence"),
        (b">a A;B\nAC\nMKLE\n", "Line 3 holds 'L'"),
        (">a A;é\nAC\n".encode("latin-1"), "line 1 is not UTF-8"),
        (gzip.compress(b"sh_general.fasta\0\0\0>a A;B\n"), "Line 1 .* Unpack a .tgz"),
        (gzip.compress(TEXT.encode())[:-20], "past line .* Download it again"),
        (b">A;B\nAC\n>A;Genome\n" + b"ACGT\n" * 100_000, "'A;Genome' on line 3 has over 50,000"),
        (b"\n", "the file is empty"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_faulty_download_is_refused_with_its_line(data, message, tmp_path):
    with pytest.raises(ValidationError, match=message):
        imported("Taxonomy", data, tmp_path)


@pytest.mark.current_lane
def test_any_header_gives_a_record_or_names_its_line(tmp_path):
    pieces = [*'|;,:= \t"#[]()\0\x85\x1c', "k__", "tax=", "Lineage=", "Root", "d:", ";;", "domain"]
    pieces += ["###", "root_1", "_2759", "None", "domain_", "|p__", ",,,,"]
    rng, path, read = random.Random(0), tmp_path / "fuzzed.fasta", 0
    for _ in range(3000):
        letters = list(rng.choice(list(HEADERS)))
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(letters) + 1)
            letters[start : start + rng.choice([0, 1, 9, 99])] = rng.choices(pieces, k=2)
        path.write_text(f">a A;B\nAC\n>{''.join(letters)}\nAC\n", encoding="utf-8")
        try:
            _, record = read_lineage_fasta(path)
        except ValueError as error:
            assert re.match("The header on line 3 (holds no lineage|is not UTF-8)", str(error))
        else:
            read += 1
            assert re.fullmatch(r"[^#\s]\S*", record.id) and record.id != "a"
            assert record.label and record.label.isprintable()
    assert 1500 < read < 3000
