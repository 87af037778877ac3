"""The other ways to run a net of `step` cells with unit delays, each at its best."""
