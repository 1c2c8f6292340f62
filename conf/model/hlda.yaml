defaults:
  - /schema/hlda@_here_
