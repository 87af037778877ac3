"""Feed-forward nets that learn from samples."""
