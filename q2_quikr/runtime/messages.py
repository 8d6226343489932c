"""Wording shared by error messages."""

from collections.abc import Iterable


def first_few(values: Iterable[object], shown: int = 5) -> str:
    """Quote the first few values and count the rest.

    >>> first_few("abcd", shown=2)
    "'a', 'b' and 2 more"
    """
    quoted = [repr(str(value)) for value in values]
    rest = len(quoted) - shown
    return ", ".join(quoted[:shown]) + (f" and {rest:,} more" if rest > 0 else "")
