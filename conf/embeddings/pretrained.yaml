defaults:
  - /schema/embeddings@_here_
  - _self_

kind: pretrained
home: ${paths.data}
