defaults:
  - /schema/hyperminer@_here_
