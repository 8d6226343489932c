"""Primers as they are ordered, with their mixed bases, and runs that were made with them."""

from tests.library.made_runs import assert_about, molecules_of, read_as_pairs, tables_of

V4 = "GTGYCAGCMGCCGCGGTAA", "GGACTACNVGGGTWTCTAAT"
V3_V4 = "CCTACGGGNGGCWGCAG", "GACTACHVGGGTATCTAATCC"
ITS1 = "CTTGGTCATTTAGAGGAAGTAA", "GCTGCGTTCTTCATCGATGC"
TRNL = "GGGCAATCCTGAGCCAA", "CCATTGAGTCTCTGCACCTATC"
UNLISTED = "ACTGGYATTAGCTRCACCTG", "TTGACWAGCATTCAGGNATC"
PLAIN_UNLISTED = "ACTGGCATTAGCTACACCTG", "TTGACTAGCATTCAGGCATC"


def pairs_of(members, primers=V4, cycles=250, seed=0, **ends):
    return read_as_pairs(molecules_of(members, primers, seed=seed, **ends), cycles, seed)


def assert_all_about(samples, members, **options):
    tables, stats = tables_of(samples, **options)
    for table in tables.values():
        assert_about(table, members)
    return stats
