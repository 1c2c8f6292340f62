defaults:
  - /schema/traco@_here_
