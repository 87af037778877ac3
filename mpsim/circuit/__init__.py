"""The circuit, which everything becomes, and its one lowering to arrays."""
