"""The one command that describes prices, and takes no returns."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from qdep.cli import inputs
from qdep.cli.inputs import Given
from qdep.cli.options import DATES, READING
from qdep.cli.report import Report
from qdep.prices.bad_prices import apparent_splits
from qdep.prices.reader.report import FileReport
from qdep.wording import listing


class Inspect:
    words = "show how price files are read, and what is in them"
    defaults: ClassVar[dict[str, Any]] = {}
    nulls = ()

    def takes(self, name: str) -> bool:
        return name in (*READING, *DATES, "csv", "json")

    def run(self, given: Given) -> Report:
        span, files = inputs.span_of(given), inputs.read_files(given, given.get("columns"))
        span.require_values([file.prices for file in files], "prices")
        files = [replace(file, prices=span.of(file.prices)) for file in files]
        table = pd.concat({str(file.path): file.to_frame() for file in files}, names=["file"])
        return Report("\n\n".join(map(_summary, files)), table, {})


def _summary(file: FileReport) -> str:
    moves = []
    for name, column in file.prices.items():
        prices = column[column > 0]
        if len(prices) > 1:
            splits = apparent_splits(np.diff(np.log(prices.to_numpy()))[None], "log")
            moves += [split.describe(pd.Index([name]), prices.index[1:]) for split in splits]
    if not moves:
        return file.summary()
    doubt = f"Check the prices: {listing(moves)}, which looks like an unadjusted split."
    return f"{file.summary()}\n\n{doubt}"
