defaults:
  - /schema/lda@_here_
