"""AmpliconLayout: how a run's reads are cut. It views as a DataFrame and as Metadata."""

import json
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import pandas as pd
from qiime2 import Metadata
from qiime2.plugin import Plugin, SemanticType, model

from ...defaults import MAX_SEQUENCE_LENGTH
from ...io.stored_json import FLAG, SHARE, TEXT, WHOLE, Schema, checked, list_of, record
from ...library.layout import Amplicon, Layout, Primer
from ...sequences.iupac import MAX_PRIMER_LENGTH, MIN_PRIMER_LENGTH
from .damage import reporting_damage

AmpliconLayout = SemanticType("AmpliconLayout")

_VERSION = 1
_MOST_AMPLICONS = 1000


def _bases(letters: str, least: int, most: int) -> Schema:
    return TEXT | {"pattern": f"^[{letters}]{{{least},{most}}}$"}


# The kernels take these on trust.
_LENGTH = WHOLE | {"maximum": MAX_SEQUENCE_LENGTH}
_WORD = _bases("ACGTURYSWKMBDHVNI", MIN_PRIMER_LENGTH, MAX_PRIMER_LENGTH)
_PRIMER = record(name=TEXT, sequence=_WORD) | {"type": ["object", "null"]}
_AMPLICON = record(
    forward=_PRIMER,
    reverse=_PRIMER,
    marker=TEXT,
    share=SHARE,
    turned=SHARE,
    length=_LENGTH,
    whole_up_to=_LENGTH,
    needs_end=FLAG,
    usual_length=_LENGTH,
    insert_length=_LENGTH,
    shortest=_LENGTH | {"minimum": 1},
    anchors=list_of(_WORD),
    examples=list_of(_bases("ACGTN", 1, MAX_SEQUENCE_LENGTH)),
    mixed_strands=FLAG,
)
_LAYOUT = record(
    amplicons=list_of(_AMPLICON) | {"minItems": 1, "maxItems": _MOST_AMPLICONS},
    paired=FLAG,
    longest=_LENGTH,
    long_reads=FLAG,
    lead=_LENGTH,
    noisy=FLAG,
    adapter={"anyOf": [{"const": ""}, _WORD]},
    notes=list_of(TEXT),
    fault=TEXT,
)


def _read(path: Path) -> Layout:
    stored = checked(json.loads(path.read_bytes()), record(format_version=WHOLE))
    if stored["format_version"] != _VERSION:
        raise ValueError(f"it has format version {stored['format_version']}. Update q2-quikr")
    checked(stored, _LAYOUT)
    for each in stored["amplicons"]:
        for end in ("forward", "reverse"):
            each[end] = each[end] and _made_of(Primer, each[end])
    stored["amplicons"] = [_made_of(Amplicon, each) for each in stored["amplicons"]]
    layout = _made_of(Layout, stored)
    if len({each.name for each in layout.amplicons}) < len(layout.amplicons):
        raise ValueError("two of its amplicons have one name")
    return layout


def _made_of(kind: Any, stored: dict[str, Any]) -> Any:
    values = (stored[field.name] for field in fields(kind))
    return kind(*(tuple(value) if isinstance(value, list) else value for value in values))


class AmpliconLayoutFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        with reporting_damage(self.path):
            _read(self.path)


AmpliconLayoutDirectoryFormat = model.SingleFileDirectoryFormat(
    "AmpliconLayoutDirectoryFormat", "layout.json", AmpliconLayoutFormat
)


def register(plugin: Plugin) -> None:
    plugin.register_formats(AmpliconLayoutFormat, AmpliconLayoutDirectoryFormat)
    plugin.register_semantic_types(AmpliconLayout)
    plugin.register_artifact_class(
        AmpliconLayout,
        directory_format=AmpliconLayoutDirectoryFormat,
        description="A run's amplicons, their primers, and where their reads are cut.",
    )
    for transformer in (_store, _load, _as_table, _as_metadata):
        plugin.register_transformer(transformer)


def _store(layout: Layout) -> AmpliconLayoutFormat:
    file = AmpliconLayoutFormat()
    file.path.write_text(json.dumps({"format_version": _VERSION, **asdict(layout)}, indent=1))
    return file


def _load(file: AmpliconLayoutFormat) -> Layout:
    return _read(file.path)


def _as_table(file: AmpliconLayoutFormat) -> pd.DataFrame:
    layout = _load(file)
    rows = [
        {
            "id": each.name,
            "marker": each.marker,
            "f-primer": each.forward.sequence if each.forward else "none",
            "r-primer": each.reverse.sequence if each.reverse else "none",
            "strand": each.strand,
            "ends": layout.ends_of(each),
            "share": each.share,
            "note": " ".join([*layout.notes, layout.fault]).strip() or "none",
        }
        for each in layout.amplicons
    ]
    return pd.DataFrame(rows).set_index("id")


def _as_metadata(file: AmpliconLayoutFormat) -> Metadata:
    return Metadata(_as_table(file))
