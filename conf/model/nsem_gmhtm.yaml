defaults:
  - /schema/nsem_gmhtm@_here_
