"""Turns a machine into a regular expression. `regex.py` does the reverse."""
