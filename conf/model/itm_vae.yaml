defaults:
  - /schema/itm_vae@_here_
