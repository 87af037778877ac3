"""mpsim: a discrete-event simulator for neural circuits."""

from mpsim import models
from mpsim.api import copy_examples, draw, examples, latency, load, load_machine, parse, save
from mpsim.checking import Report, check, check_file
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.graphs import from_graph
from mpsim.engines.simulator import Simulator
from mpsim.engines.stimulus import RandomBits
from mpsim.engines.trace import Trace
from mpsim.errors import MpsimError, Place
from mpsim.formats.node_link import from_json, to_json
from mpsim.formats.verilog import to_verilog
from mpsim.language.machine_writer import machine_source
from mpsim.language.writer import to_source
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine
from mpsim.machines.minimize import minimize
from mpsim.machines.regex import regex_machine
from mpsim.proofs.basins import attractors
from mpsim.proofs.extraction import extract
from mpsim.proofs.truth_table import truth_table
from mpsim.proofs.verdicts import Proved, Refuted, Undecided, Verdict
from mpsim.proofs.verification import verify
from mpsim.testing import run_tests

__all__ = [
    "Circuit",
    "Machine",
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
    "minimize",
    "models",
    "parse",
    "regex_machine",
    "run_tests",
    "save",
    "to_json",
    "to_source",
    "to_verilog",
    "truth_table",
    "verify",
]
