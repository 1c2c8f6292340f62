defaults:
  - /schema/prodlda@_here_
