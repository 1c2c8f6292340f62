defaults:
  - /schema/trainer@_here_
