"""What the other packages need from the system: files, and compiling with numba."""
