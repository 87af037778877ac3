"""From a definition and its parameters to a circuit or a machine."""
