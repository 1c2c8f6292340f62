_target_: topicstrata.data.datasets.docstrings.docstring_corpus
name: docstrings
packages: [numpy, scipy, sklearn, torch, pandas, pyarrow, lightning, datasets, wandb, rich]
per_package: 800
test: 0.25
