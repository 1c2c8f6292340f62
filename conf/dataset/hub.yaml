defaults:
  - file
  - _self_

prefix: "hf:"  # `path` is owner/name.
config: null
split: null
revision: null
