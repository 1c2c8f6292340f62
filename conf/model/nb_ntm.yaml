defaults:
  - /schema/nb_ntm@_here_
