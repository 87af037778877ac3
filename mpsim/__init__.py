"""mpsim: a discrete-event simulator for neural circuits."""

from mpsim.api import copy_examples, draw, examples, latency, load, load_machine, parse, save
from mpsim.checking import Report, check, check_file
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.graphs import from_graph
from mpsim.engines.simulator import Simulator
from mpsim.engines.stimulus import RandomBits
from mpsim.engines.trace import Trace
from mpsim.errors import MpsimError, Place
from mpsim.formats.node_link import from_json, to_json
from mpsim.language.writer import to_source
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine
from mpsim.testing import run_tests

__all__ = [
    "Circuit",
    "Machine",
    "MpsimError",
    "Place",
    "RandomBits",
    "Report",
    "Simulator",
    "Trace",
    "canonical_net",
    "check",
    "check_file",
    "copy_examples",
    "draw",
    "examples",
    "from_graph",
    "from_json",
    "latency",
    "load",
    "load_machine",
    "parse",
    "run_tests",
    "save",
    "to_json",
    "to_source",
]
