# @package _global_
# Both NSEM models at three sizes of tree.
hydra:
  sweep:
    dir: multirun/topic_sizes
  sweeper:
    params:
      model: nsem_gmhtm_plus,nsem_gmhtm
      topics: "'4_16_64','8_32_128','16_64_256'"
