"""How often each test rejects at a nominal 5%, and each interval covers. Seeded.

python -m benchmarks.calibration                  every section
python -m benchmarks.calibration rolling pairs    only those
"""

import importlib
import pkgutil
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks import calibration
from benchmarks.calibration.harness import line


def sections():
    found = pkgutil.iter_modules(calibration.__path__, f"{calibration.__name__}.")
    modules = (importlib.import_module(one.name) for one in found)
    return {one.__name__: one for module in modules for one in getattr(module, "SECTIONS", [])}


def main():
    by_name = sections()
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=", ".join(by_name))
    parser.add_argument("--processes", type=int, help="by default one for each core")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.processes) as pool:
        for name in arguments.sections or by_name:
            print(f"\n## {name}")
            by_name[name](partial(line, partial(pool.map, chunksize=10)))


if __name__ == "__main__":
    main()
