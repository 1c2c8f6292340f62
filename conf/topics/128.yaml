sizes: [128]
