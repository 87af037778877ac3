"""The commands. Each reads its options, makes one call, and prints the result."""
