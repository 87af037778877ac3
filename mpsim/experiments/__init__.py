"""The experiments of the textbook chapter and of the paper on bistable gradient networks."""

from mpsim.experiments.catalogue import descriptions, run
from mpsim.experiments.memories import mean_overlap

__all__ = ["descriptions", "mean_overlap", "run"]
