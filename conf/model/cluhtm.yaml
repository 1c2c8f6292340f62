defaults:
  - /schema/cluhtm@_here_
