"""Small pieces of English for summaries and messages."""

from collections.abc import Iterable
from typing import Any

import pandas as pd


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Iterable[object], limit: int = 8) -> str:
    """The first items, separated by commas, and a count of the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest


def label_text(label: Any) -> str:
    """A label as people write it: a date without its midnight, a time span without its zeros."""
    if isinstance(label, pd.Timestamp) and label == label.normalize():
        return str(label.date())
    if isinstance(label, pd.Timedelta):
        return str(label).removesuffix(" 00:00:00").removeprefix("0 days ")
    return str(label)
