"""Citations in a report's methods, from the plugin's one bibliography."""

from collections.abc import Mapping
from functools import cache

from qiime2.plugin import Citations

from .. import __version__

SOFTWARE = f"q2-quikr {__version__}"


def cite(*keys: str) -> str:
    """Cite entries of citations.bib. The page lists whatever its methods cite this way.

    >>> cite("koslicki2013quikr", "edgar2018accuracy")
    '(Koslicki et al. 2013; Edgar 2018)'
    """
    return f"({'; '.join(_short(_entries()[key]) for key in keys)})"


def references_in(text: str) -> list[str]:
    """Return the full reference for each citation in a text, by author."""
    return sorted(_full(entry) for entry in _entries().values() if _short(entry) in text)


@cache
def _entries() -> dict[str, dict[str, str]]:
    records = Citations.load("citations.bib", package="q2_quikr")
    no_braces = str.maketrans("", "", "{}")
    return {
        key: {name: value.translate(no_braces) for name, value in record.fields.items()}
        for key, record in records.items()
    }


def _short(entry: Mapping[str, str]) -> str:
    surnames = [author.partition(",")[0] for author in entry["author"].split(" and ")]
    authors = " and ".join(surnames) if len(surnames) < 3 else f"{surnames[0]} et al."
    return f"{authors} {entry['year']}"


def _full(entry: Mapping[str, str]) -> str:
    place = ":".join(entry[name] for name in ("volume", "pages") if name in entry)
    source = f"{entry['journal']} {place.replace('--', '-')}".strip()
    link = f" doi:{entry['doi']}" if "doi" in entry else ""
    return f"{_short(entry)}. {entry['title']}. {source}.{link}"
