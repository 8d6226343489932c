"""With NUMBA_DISABLE_JIT a debugger can enter every kernel, and finds the same results there."""

import os
import subprocess
import sys

CODE = """
import gzip, pathlib, functools, numpy as np
from q2_quikr.composition import Sequences, reconstruct, train
from q2_quikr.variants import denoise
from q2_quikr.io.fastq import read_batches

rng = np.random.default_rng(0)
gene = "".join(rng.choice(list("ACGT"), 150))
genes = [gene, gene[:60] + gene[62:100] + "TTA" + gene[103:], gene[:75] + gene[:75][::-1]]
molecules = [genes[0]] * 12 + [genes[1]] * 8 + [gene[:40] + "N" + gene[41:], genes[2][::-1]]
turn = lambda text: text[::-1].translate(str.maketrans("ACGT", "TGCA"))
paths = pathlib.Path("1.gz"), pathlib.Path("2.gz")
mates = ["GTGCCAGCAGCCGCGGTAA" + m[:100] for m in molecules], []
mates[1].extend("GGACTACCAGGGTATCTAAT" + turn(m)[:100] for m in molecules)
for path, reads in zip(paths, mates):
    text = "".join(f"@{i}\\n{read}\\n+\\n{'I' * len(read)}\\n" for i, read in enumerate(reads))
    path.write_bytes(gzip.compress(text.encode()))
sample = {"s": functools.partial(read_batches, "s", paths)}
reference = train(list("abc"), Sequences.from_text(genes), ["A; B", "A; C", "D"], k=4)
for method in ("clustered", "whole-sample"):
    found = reconstruct(reference, sample, method)
    print(found.counts.toarray(), found.lineages, found.certainties.round(3), found.stats.values)
print(denoise(sample, pooling="study").sequences == genes[:2])
"""


def test_kernels_run_as_plain_python(tmp_path):
    def printed(**environment):
        command = [sys.executable, "-W", "error::RuntimeWarning", "-c", CODE]
        done = subprocess.run(
            command, env=os.environ | environment, cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    plain = printed(NUMBA_DISABLE_JIT="1")
    assert plain == printed()
    assert plain.startswith("[[13  8  1]]") and plain.endswith("True\n")
