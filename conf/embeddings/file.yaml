defaults:
  - auto
  - _self_

kind: file
