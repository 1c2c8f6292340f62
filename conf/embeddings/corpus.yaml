defaults:
  - auto
  - _self_

kind: corpus
