defaults:
  - /schema/fastopic@_here_
