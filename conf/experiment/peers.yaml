# @package _global_
# The default model beside the two that need the `peers` extra. Give all three one `encoder`.
hydra:
  sweep:
    dir: multirun/peers
  sweeper:
    params:
      model: nsem_gmhtm_plus,bertopic,fastopic
