defaults:
  - /schema/gnb_ntm@_here_
