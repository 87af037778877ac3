"""Data for the models: patterns for memories, and samples for learners."""
