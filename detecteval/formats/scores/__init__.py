"""The inputs of `classify` and `ranked`, and stored thresholds."""
