pwe: false
