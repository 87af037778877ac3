"""Answers that hold for every input: proofs, truth tables, machines of nets, and attractors."""
