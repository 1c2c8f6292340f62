defaults:
  - /schema/bertopic@_here_
