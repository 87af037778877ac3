"""The clock-driven engine, which computes every cell at every tick."""
