"""The experiments of the textbook chapter and of the paper on bistable gradient networks."""

from mpsim.experiments.catalogue import descriptions, run

__all__ = ["descriptions", "run"]
