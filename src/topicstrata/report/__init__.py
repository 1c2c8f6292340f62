"""The explorer page and the figures. They read a summary, and know no model."""
