sizes: [50]
