"""The language server, which gives editors their help with source files."""
