"""The plan of a fit, the fit itself, and the saved format."""
