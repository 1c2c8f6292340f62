"""The tree that a person sees: its names, its edits, and the documents' places in it."""
