"""Checking a circuit, running its tests, and explaining one of its values."""
