"""The engines that run a netlist. All of them must agree with `reference.py`."""
