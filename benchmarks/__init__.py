"""Timings and comparisons. Run each module with `python -m benchmarks.NAME --help`."""
