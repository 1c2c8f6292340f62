name: null  # A sentence-transformers model: its Hub name or its folder.
path: null  # Or a .npy file with one vector a document.
