"""Speed and calibration studies. Run each with ``python -m benchmarks.NAME``."""
