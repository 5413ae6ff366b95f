"""Set-up shared by the tests and the examples in docstrings."""

import hashlib
import os
import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).parent

# numba does not notice when a cached kernel's callee changes in another file.
sources = b"".join(path.read_bytes() for path in sorted(ROOT.glob("qdep/kernels/*.py")))
cache = ROOT / ".numba_cache" / hashlib.sha256(sources).hexdigest()[:12]
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache))
os.environ.setdefault("MPLBACKEND", "Agg")
# A shell ignores Ctrl-C for its background jobs, and the tests of interrupts would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _names_for_examples(doctest_namespace):
    import numpy
    import pandas

    import qdep

    doctest_namespace.update(np=numpy, pd=pandas, qd=qdep)
