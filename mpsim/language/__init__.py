"""The netlist language: parsing, elaborating into a circuit, and writing source."""
