defaults:
  - /schema/tsntm@_here_
