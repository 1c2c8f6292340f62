# @package _global_
defaults:
  - /model/etm@model

topics:
  sizes: [200]
