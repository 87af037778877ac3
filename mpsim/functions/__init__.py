"""Boolean functions: what a circuit should compute, with nothing about cells or time."""
