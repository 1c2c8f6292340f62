defaults:
  - /schema/hitm_vae@_here_
