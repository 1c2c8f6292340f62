defaults:
  - _self_
  - dataset: docstrings
  - ablation: none
  - topics: auto
  - model: nsem_gmhtm_plus
  - embeddings: auto
  - encoder: none
  - trainer: default
  - callbacks: none
  - logger: offline
  - launcher: local
  - optional schedule: ${dataset}_${model}
  - optional search: null
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
validation: 0.0  # Above 0, score on this share of the training documents; test is left untouched.
reference: null  # An outside corpus on which coherence is measured too: a prepared folder, or texts.
objective: npmi  # For tuning: a score, or a product such as npmi*tu.
overwrite: false  # Replace the results in the run's folder.
excerpts: true  # Put typical documents' text in report.html.
themes: null  # Your own topics: a file, or a mapping from names to lists of words.
period: null  # For trends: year, quarter, month, week or day. Null suits the dates.

paths:
  data: ${data_home:}

hydra:
  output_subdir: null  # The run writes config.yaml itself, once the folder is known to be its own.
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: multirun/${now:%Y-%m-%d_%H-%M-%S}
    subdir: ${job_folder:}
  callbacks:
    failures:
      _target_: topicstrata.experiment.sweep.ReportFailures
