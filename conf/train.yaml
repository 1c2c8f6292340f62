defaults:
  - _self_
  - dataset: docstrings
  - model: nsem_gmhtm_plus
  - ablation: none
  - topics: auto
  - embeddings: auto
  - trainer: default
  - logger: offline
  - optional schedule: ${dataset}_${model}
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
validation: 0.0  # Above 0, score on this share of the training documents; test is left untouched.
overwrite: false  # Replace the results in the run's folder.

paths:
  data: ${data_home:}

hydra:
  output_subdir: null  # The run writes config.yaml itself, once the folder is known to be its own.
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
