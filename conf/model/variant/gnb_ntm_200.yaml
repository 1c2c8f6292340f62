# @package _global_
defaults:
  - /model/gnb_ntm@model

topics:
  sizes: [200]
