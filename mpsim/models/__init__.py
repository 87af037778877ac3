"""Memories and learners: data in, an ordinary circuit out, which the simulator then runs."""

from mpsim.formats.pattern_writer import write_patterns
from mpsim.formats.patterns import Patterns, read_patterns
from mpsim.formats.samples import Samples, read_samples
from mpsim.models.assessment import Assessment, assess
from mpsim.models.bistable import DivergedError, bgn
from mpsim.models.coding import split
from mpsim.models.correlation_matrix import correlation
from mpsim.models.delta_rule import lms
from mpsim.models.hamming_net import hamming, maxnet
from mpsim.models.hopfield_net import hopfield
from mpsim.models.memory import energy
from mpsim.models.multilayer import mlp
from mpsim.models.net_inputs import read_for
from mpsim.models.perceptron_rule import perceptron
from mpsim.models.polygons import regions
from mpsim.models.prediction import Prediction, predict
from mpsim.models.probing import Memory, Recall, recall, with_noise
from mpsim.models.training import Progress, Trained

__all__ = [
    "Assessment",
    "DivergedError",
    "Memory",
    "Patterns",
    "Prediction",
    "Progress",
    "Recall",
    "Samples",
    "Trained",
    "assess",
    "bgn",
    "correlation",
    "energy",
    "hamming",
    "hopfield",
    "lms",
    "maxnet",
    "mlp",
    "perceptron",
    "predict",
    "read_for",
    "read_patterns",
    "read_samples",
    "recall",
    "regions",
    "split",
    "with_noise",
    "write_patterns",
]
