defaults:
  - /schema/ecrtm@_here_
