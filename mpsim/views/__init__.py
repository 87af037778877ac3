"""Circuits and traces for the eye: diagrams, waveforms and grids."""

PICTURES = (".svg", ".png", ".pdf")
