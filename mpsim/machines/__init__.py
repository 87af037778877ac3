"""State machines, and the compiler that turns one into its canonical net."""
