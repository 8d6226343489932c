"""Numbers and lists in sentences."""

from collections.abc import Sequence


def in_a_row(phrases: Sequence[str]) -> str:
    """Join phrases as a sentence lists them.

    >>> in_a_row(["a"]), in_a_row(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def counted(number: int, noun: str) -> str:
    """Put a number before a noun with a regular plural.

    >>> counted(1, "sample"), counted(5000, "sample")
    ('1 sample', '5,000 samples')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """Round to a whole percentage, except where that would read as none or all.

    >>> [percent(share) for share in (-1e-16, 0.0001, 0.004, 0.456, 0.996, 0.9999, 1)]
    ['0%', 'under 0.1%', '0.4%', '46%', '99.6%', 'over 99.9%', '100%']
    """
    # Adding zero turns the negative zero that rounding can leave into a plain one.
    share = round(share, 9) + 0.0
    from_edge = round(min(share, 1 - share), 9)
    if 0 < from_edge < 0.001:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.1%}" if 0 < from_edge < 0.01 else f"{share:.0%}"
