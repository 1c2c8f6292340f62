defaults:
  - /schema/nsem_gmhtm_plus@_here_
