"""Associative memories: Hopfield, Hamming and bistable gradient networks."""
