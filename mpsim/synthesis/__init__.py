"""The compiler from functions to nets of threshold cells."""
