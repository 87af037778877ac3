"""Memories and learners. Each is trained on data and gives an ordinary circuit."""

from mpsim.formats.datasets.pattern_writer import write_patterns
from mpsim.formats.datasets.patterns import Patterns, read_patterns
from mpsim.formats.datasets.samples import Samples, read_samples
from mpsim.models.learners.coding import split
from mpsim.models.learners.correlation import correlation
from mpsim.models.learners.lms import lms
from mpsim.models.learners.multilayer import mlp
from mpsim.models.learners.net_inputs import read_for
from mpsim.models.learners.perceptron import perceptron
from mpsim.models.learners.prediction import Prediction, predict
from mpsim.models.learners.regions import regions
from mpsim.models.learners.training import LearnerReport, train_learner
from mpsim.models.memories.assessment import Assessment, assess
from mpsim.models.memories.bistable import DivergedError, bgn
from mpsim.models.memories.hamming import hamming, maxnet
from mpsim.models.memories.hopfield import hopfield
from mpsim.models.memories.recall import Memory, Recall, recall
from mpsim.models.memories.rules import energy
from mpsim.models.memories.training import MemoryReport, train_memory
from mpsim.models.memories.trials import RecallReport, Trials, recall_trials, with_noise
from mpsim.models.training import Progress, Trained

__all__ = [
    "Assessment",
    "DivergedError",
    "LearnerReport",
    "Memory",
    "MemoryReport",
    "Patterns",
    "Prediction",
    "Progress",
    "Recall",
    "RecallReport",
    "Samples",
    "Trained",
    "Trials",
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
    "recall_trials",
    "regions",
    "split",
    "train_learner",
    "train_memory",
    "with_noise",
    "write_patterns",
]
