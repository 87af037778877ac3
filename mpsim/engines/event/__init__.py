"""The event engine, which looks only at the cells that a pulse reaches."""
