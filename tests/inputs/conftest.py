import pytest

from tests.synthetic import sequences_artifact, taxonomy_artifact


@pytest.fixture(scope="session")
def matrix(quikr):
    return quikr.train(sequences_artifact(), taxonomy_artifact()).kmer_matrix
