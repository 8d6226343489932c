"""Time every action, through the API and the CLI, on a 16S reference and studies of your own."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from qiime2 import Artifact, Metadata
from qiime2.plugins import quikr

from .actions import Calls, reference_rows, study_calls, study_rows
from .measure import print_rows
from .sources import STUDY, blank_rows, tracking_rows

_ONE_PART = {"partition": 0, "num_partitions": 1, "jobs": 2}


def read_part_rows(calls: Calls):
    """One part holds the whole study, so that its time can be set beside the plain action's."""
    calls.keep(layout=quikr.actions.survey(calls.known["reads"], jobs=2).layout)
    yield calls.run("reconstruct-partition", "reads", "kmer_matrix", **_ONE_PART)
    yield calls.run("reconstruct-surveyed", "reads", "layout", "kmer_matrix", **_ONE_PART)
    calls.keep(partitions=calls.results.calls)
    yield calls.run("collate-compositions", "partitions", "kmer_matrix")
    yield calls.run("denoise-partition", "reads", **_ONE_PART)
    yield calls.run("denoise-surveyed", "reads", "layout", **_ONE_PART)
    calls.keep(partitions=calls.results.variants)
    yield calls.run("collate-variants", "partitions", jobs=2)


def table_rows(calls: Calls):
    """Each plate of 96 has four samples that stand for blanks."""
    wells = calls.known["sample_metadata"].to_dataframe()
    places = np.arange(len(wells))
    wells["kind"] = np.where(places % 24 == 0, "blank", "sample")
    wells["plate"] = [f"plate {number}" for number in places // 96]
    calls.keep(sample_metadata=Metadata(wells))
    yield from tracking_rows(calls)
    yield calls.run("gibbs-partition", *STUDY, **_ONE_PART)
    calls.keep(parts=calls.results.part)
    yield calls.run("collate-gibbs", "parts")
    yield from blank_rows(calls)


def rows(sequences: Path, taxonomy: Path, studies: list[Path]):
    reference = Artifact.load(sequences), Artifact.load(taxonomy)
    with TemporaryDirectory() as folder:
        yield from reference_rows(Calls(sequences.stem, folder, 2), *reference)
    (matrix,) = quikr.actions.train(*reference)
    for casava in studies:
        with study_calls(casava.name, casava, matrix, casava == studies[0]) as calls:
            for rows_of in (read_part_rows, study_rows, table_rows):
                yield from rows_of(calls)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequences", type=Path, help="the reference's sequences, as a .qza")
    parser.add_argument("taxonomy", type=Path, help="its taxonomy, as a .qza")
    parser.add_argument("studies", nargs="+", type=Path, help="Casava folders, the smallest first")
    print_rows(rows(**vars(parser.parse_args())))
