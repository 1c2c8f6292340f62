gmm: false
