"""The engines that run a netlist, and the `Simulator` that chooses between them."""
