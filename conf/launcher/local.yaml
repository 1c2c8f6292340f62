# @package _global_
defaults:
  - override /hydra/launcher: joblib

launcher:
  jobs_per_machine: ${hydra:launcher.n_jobs}

hydra:
  launcher:
    n_jobs: ${parallel_jobs:${trainer.accelerator},${trainer.devices}}
    batch_size: 1
