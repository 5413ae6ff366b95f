"""The calibration study. Each module lists its tables in `SECTIONS`."""
