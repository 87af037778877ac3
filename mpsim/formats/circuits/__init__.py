"""Circuits as JSON and Verilog, and the files that are saved beside a circuit."""
