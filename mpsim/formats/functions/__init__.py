"""Readers for files that hold a function."""
