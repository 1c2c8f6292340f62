"""Users' files as rows of text: every cell as it was typed, and no row lost."""
