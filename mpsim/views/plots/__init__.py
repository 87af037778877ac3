"""Traces, patterns and training runs as pictures."""
