"""What the models share: their base classes, training, layers and sparse arithmetic."""
