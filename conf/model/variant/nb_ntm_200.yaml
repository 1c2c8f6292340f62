# @package _global_
defaults:
  - /model/nb_ntm@model

topics:
  sizes: [200]
