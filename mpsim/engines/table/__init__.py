"""The table engine, which looks each tick up in a table of the states seen so far."""
