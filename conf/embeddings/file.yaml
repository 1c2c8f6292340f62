defaults:
  - /schema/embeddings@_here_
  - _self_

kind: file
home: ${paths.data}
