"""Machine files: KISS2, JFLAP, DOT and regular expressions."""
