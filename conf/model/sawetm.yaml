defaults:
  - /schema/sawetm@_here_
