# @package _global_
defaults:
  - override /hydra/launcher: submitit_slurm

launcher:
  jobs_per_machine: null

hydra:
  launcher:
    nodes: ${trainer.num_nodes}
    tasks_per_node: ${trainer.devices}  # Under Slurm, Lightning expects a task for each device.
    cpus_per_task: 2
    timeout_min: 240
