"""Circuits and machines as Graphviz diagrams."""
