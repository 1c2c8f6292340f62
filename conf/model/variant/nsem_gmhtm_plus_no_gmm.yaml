# @package _global_
defaults:
  - /model/nsem_gmhtm_plus@model

ablation:
  gmm: false
