# @package _global_
# The paper's Table 7, for both NSEM models.
hydra:
  sweep:
    dir: multirun/ablation
  sweeper:
    params:
      model: nsem_gmhtm_plus,nsem_gmhtm
      ablation: none,no_gmm,no_pwe,no_nsem
