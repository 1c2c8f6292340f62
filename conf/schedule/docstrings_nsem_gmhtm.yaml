# @package _global_
# The embedded corpus is for a first look, so its schedule is short.
model:
  epochs: 300
