defaults:
  - /schema/ntsntm@_here_
