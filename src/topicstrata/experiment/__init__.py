"""Hydra runs and sweeps, and W&B. Nothing else in the package needs either."""
