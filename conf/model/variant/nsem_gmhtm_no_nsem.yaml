# @package _global_
defaults:
  - /model/nsem_gmhtm@model

ablation:
  nsem: false
