"""The packed engine, which keeps one bit for each stream of a batch."""
