"""Ready-made corpora: the benchmarks, prepared folders and docstrings."""
