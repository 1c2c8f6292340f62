defaults:
  - auto
  - _self_

kind: transformer
