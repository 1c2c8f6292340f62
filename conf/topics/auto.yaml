sizes: null  # The model chooses.
