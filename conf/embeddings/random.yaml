defaults:
  - /schema/embeddings@_here_
  - _self_

kind: random
home: ${paths.data}
