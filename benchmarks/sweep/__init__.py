"""Compares `auto` with a plain loop and with every engine, on many random nets."""
