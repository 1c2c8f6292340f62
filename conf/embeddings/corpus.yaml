defaults:
  - /schema/embeddings@_here_
  - _self_

kind: corpus
home: ${paths.data}
