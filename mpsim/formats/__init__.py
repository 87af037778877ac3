"""A file for each format other than the language itself."""
