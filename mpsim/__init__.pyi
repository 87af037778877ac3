from . import models
from .api import copy_examples, draw, examples, latency, load, load_machine, parse, plot, save, view
from .checking import Report, check, check_file
from .circuit.circuit import Circuit
from .circuit.graphs import from_graph
from .engines.simulator import Simulator
from .engines.stimulus import RandomBits
from .engines.trace import Trace
from .errors import MpsimError, Place
from .explanation import why
from .formats.node_link import from_json, to_json
from .formats.verilog import to_verilog
from .language.machine_writer import machine_source
from .language.writer import to_source
from .machines.canonical import canonical_net
from .machines.machine import Machine
from .machines.minimize import minimize
from .machines.regex import regex_machine
from .marking.marker import mark
from .marking.marks import Mark
from .proofs.basins import attractors
from .proofs.extraction import extract
from .proofs.truth_table import truth_table
from .proofs.verdicts import Proved, Refuted, Undecided, Verdict
from .proofs.verification import verify
from .testing import run_tests

__all__ = [
    "Circuit",
    "Machine",
    "Mark",
    "MpsimError",
    "Place",
    "Proved",
    "RandomBits",
    "Refuted",
    "Report",
    "Simulator",
    "Trace",
    "Undecided",
    "Verdict",
    "attractors",
    "canonical_net",
    "check",
    "check_file",
    "copy_examples",
    "draw",
    "examples",
    "extract",
    "from_graph",
    "from_json",
    "latency",
    "load",
    "load_machine",
    "machine_source",
    "mark",
    "minimize",
    "models",
    "parse",
    "plot",
    "regex_machine",
    "run_tests",
    "save",
    "to_json",
    "to_source",
    "to_verilog",
    "truth_table",
    "verify",
    "view",
    "why",
]
