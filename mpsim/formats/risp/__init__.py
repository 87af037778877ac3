"""Networks for RISP, the open integrate-and-fire processor of TENNLab."""
