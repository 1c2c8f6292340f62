defaults:
  - auto
  - _self_

kind: pretrained
