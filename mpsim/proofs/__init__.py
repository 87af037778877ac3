"""Analyses that cover every input: proofs, truth tables, machine extraction and attractors."""
