"""Circuits and machines as source text."""
