"""Stored JSON, checked against a JSON Schema."""

from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
WHOLE: Schema = {"type": "integer", "minimum": 0}
SHARE: Schema = {"type": "number", "minimum": 0, "maximum": 1}
FLAG: Schema = {"type": "boolean"}
# The library takes microseconds for each item, so the items of long lists are checked in bulk.
LONG_LIST: Schema = {"type": "array"}


def record(**fields: Schema) -> Schema:
    """Return the schema of an object that has all of these fields."""
    return {"type": "object", "properties": fields, "required": list(fields)}


def list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def checked(stored: Any, schema: Schema) -> Any:
    """Return what was stored, or raise a ValueError that says where it departs from the schema.

    >>> checked({"k": -1}, record(k=WHOLE))
    Traceback (most recent call last):
    ValueError: at $.k, -1 is less than the minimum of 0
    """
    # It takes a twentieth of a second to import, and every `qiime` command loads this module.
    from jsonschema import Draft202012Validator, exceptions

    fault = exceptions.best_match(Draft202012Validator(schema).iter_errors(stored))
    if fault:
        raise ValueError(f"at {fault.json_path}, {fault.message[:200]}")
    return stored
