"""The search for a threshold network with few cells and few levels."""
