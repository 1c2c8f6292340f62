defaults:
  - /schema/etm@_here_
