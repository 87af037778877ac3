"""Comparing a circuit with its specification."""
