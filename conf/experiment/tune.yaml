# @package _global_
# Optuna searches conf/search/<model>.yaml, and any range on the command line.
defaults:
  - override /search: ${model}
  - override /hydra/sweeper: optuna

validation: 0.2

hydra:
  sweep:
    dir: multirun/tune_${hydra.runtime.choices.dataset}_${model.name}
  sweeper:
    direction: ${direction:${objective}}
    n_trials: 20
    n_jobs: 2  # Trials at a time.
    sampler:
      seed: 0  # So the same command proposes the same trials, and skips those that have finished.
