import csv

import numpy as np
import pandas as pd

from q2_quikr.reports.page import write_tsv


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1", "+a", "-80 freezer", "@x", "\t=1", 'a\t"b"\n=c', "001", "a=b"]
    write_tsv(pd.DataFrame({"name": names, "value": [-1.5] * 7 + [np.nan]}), tmp_path / "t.tsv")
    with (tmp_path / "t.tsv").open(newline="") as text:
        written, values = zip(*list(csv.reader(text, delimiter="\t"))[1:], strict=True)
    assert list(written) == [f"'{name}" for name in names[:5]] + names[5:]
    assert list(values) == ["-1.5"] * 7 + [""]
