"""Read price files as people download and save them.

A file passes through ``source`` (containers), ``layout`` (where the table is), ``columns`` (what
they mean), ``rows`` (the cells) and ``extract`` (a column an asset), and ends as a report.
"""

from qdep.prices.reader.files import inspect_prices, join_prices, read_prices
from qdep.prices.reader.report import FileReport

__all__ = ["FileReport", "inspect_prices", "join_prices", "read_prices"]
