"""What every report has: labels, downloads, saved charts and methods."""

import csv
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from q2_quikr.reports import charts
from q2_quikr.reports.citing import cite
from q2_quikr.reports.figures import Control, Download, Figure, Page
from q2_quikr.reports.page import write_page, write_tsv
from q2_quikr.reports.paging import pager
from tests.reports.artifacts import Report

PAD = "longitudinal-cohort-2024-plate-seven-of-many"
NAMES = [
    *(f"{PAD}-subject{subject}-{PAD}-day{day}" for subject in "AB" for day in (1, 2)),
    *(f"x-{PAD}-{one}-{PAD}-{other}-{PAD}" for one in "12" for other in "12"),
]
# As view.qiime2.org does, this serves a report from a path that the server does not have.
WORKER = """
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  const { url, mode, destination } = event.request;
  const isDownload = mode === "navigate" && destination !== "iframe";
  if (url.includes("/_/") && !isDownload) event.respondWith(fetch(url.replace("/_/", "/report/")));
});
"""
VIEWER = """<script>
navigator.serviceWorker.oncontrollerchange = () =>
  (document.body.innerHTML = '<iframe src="_/index.html" width=900 height=700></iframe>');
navigator.serviceWorker.register("worker.js");
</script>"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    rows = pd.DataFrame(
        {"sample": NAMES, "series": NAMES, "share": 0.5, "slot": 0, "rank": "genus"}
    )
    bars = charts.stacked_shares(charts.listed("sample", "Sample"), "Taxon", "Share of reads")
    pages = pager(NAMES, "Samples", {}, {"group": pd.Series(NAMES, NAMES)}, "group")
    rank = Control("rank", "Rank", ["genus"])
    figures = [
        Figure("bars", "Composition", "A caption.", rows, bars, [rank], key=charts.key(NAMES)),
        Figure("groups", "Groups", "", rows, charts.in_groups(bars), [], pages, charts.key(NAMES)),
    ]
    methods = f"Reads were named {cite('koslicki2013quikr')}."
    more = Download("level 8", "More.", pd.DataFrame({"a": [1]}))
    folder = tmp_path_factory.mktemp("site") / "report"
    folder.mkdir()
    write_page(Page("Title", "Found.", [], figures, methods, [more]), folder)
    return Report(folder)


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1", "+a", "-80 freezer", "@x", "\t=1", 'a\t"b"\n=c', "001", "a=b"]
    table = pd.DataFrame({"=name": [*names, None], "value": [-1.5] * 8 + [np.nan]})
    write_tsv(table, tmp_path / "t.tsv")
    with (tmp_path / "t.tsv").open(newline="") as text:
        written, values = zip(*csv.reader(text, delimiter="\t"), strict=True)
    assert list(written) == ["'=name", *(f"'{name}" for name in names[:5]), *names[5:], ""]
    assert list(values) == ["value"] + ["-1.5"] * 8 + [""]


def test_the_methods_list_what_they_cite(report):
    assert report.methods == "Reads were named (Koslicki et al. 2013)."
    (reference,) = report.references
    assert reference.endswith("Bioinformatics 29:2096-2102. doi:10.1093/bioinformatics/btt336")


@pytest.mark.current_lane
def test_a_report_is_written_under_a_clusters_memory_limit(tmp_path):
    code = "from q2_quikr.reports.page import *; write_page(Page('T', 'F', [], []), '.')"
    command = ["bash", "-c", 'ulimit -v 6000000; exec "$0" -c "$1"', sys.executable, code]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "vega.js").stat().st_size > 500_000


@pytest.mark.debian_lane
@pytest.mark.parametrize("width", [420, 1100])
def test_long_names_stay_distinct(show, report, width):
    tab = show(report, width)
    for labels in (
        "#bars .role-axis-label",
        "#bars .role-legend-label",
        "#groups .role-title-text",
    ):
        texts = tab.page.locator(f"{labels} text").all_text_contents()
        names = [text for text in texts if not text.endswith("%") and text != "Sample"]
        assert len(set(names)) == len(NAMES)
        assert max(map(len, names)) < (60 if width > 420 else 35)
    axis = tab.page.locator("#bars .role-axis-domain").first.bounding_box()
    assert axis["x"] + axis["width"] <= width
    assert tab.page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.debian_lane
def test_a_saved_chart_stands_alone(show, report):
    texts = set(ElementTree.fromstring(show(report).download_svg("bars")).itertext())
    assert {"Composition", "Rank: genus", "A caption.", "Taxon", "Share of reads"} <= texts


@pytest.mark.debian_lane
def test_downloads_work_in_a_frame_behind_a_service_worker(browser, report):
    site = report.folder.parent
    (site / "worker.js").write_text(WORKER)
    (site / "index.html").write_text(VIEWER)
    handler = partial(SimpleHTTPRequestHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_page() as page:
        Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        frame = page.frame_locator("iframe")
        frame.locator("#groups svg").wait_for()
        for link, name in (("#bars a", "bars.tsv"), ("#data a", "level 8.tsv")):
            with page.expect_download() as download:
                frame.locator(link).click()
            assert download.value.suggested_filename == f"title_{name}"
            assert download.value.path().read_bytes() == (report.folder / name).read_bytes()
        server.shutdown()
