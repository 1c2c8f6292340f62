defaults:
  - /schema/hdp@_here_
