"""Circuits and machines as AND gates and latches, the one form that proofs work on."""
