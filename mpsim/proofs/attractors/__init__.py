"""The fixed points and cycles of a circuit whose inputs are constant."""
