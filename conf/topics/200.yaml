sizes: [200]
