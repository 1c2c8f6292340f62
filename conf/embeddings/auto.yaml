defaults:
  - /schema/embeddings@_here_
  - _self_

kind: auto
home: ${paths.data}
