from . import experiments, models
from .analysis.checking import Report, check, check_file
from .analysis.explanation import why
from .analysis.folders import FileResult, check_files, run_test_files
from .analysis.testing import run_tests
from .circuit.circuit import Circuit
from .circuit.graphs import from_graph
from .compiling import compile, smallest_net, why_not_threshold
from .designs import latency
from .errors import MpsimError, Place
from .formats.circuits.node_link import from_json, to_json
from .formats.circuits.verilog import to_verilog
from .formats.machines.jflap_writer import to_jflap
from .formats.reading import LoadOptions
from .formats.risp.writer import RispNetwork, to_risp
from .functions.function import Function
from .language.writing.circuit_source import to_source
from .language.writing.machine_source import machine_source
from .loading import load, load_design, load_function, load_machine, parse, save, save_machine
from .lsp.server import language_server
from .machines.canonical import canonical_net
from .machines.kleene.elimination import to_regex
from .machines.machine import Machine
from .machines.minimize import minimize
from .machines.regex import regex_machine
from .marking.marker import mark
from .marking.marks import Mark
from .proofs.attractors.finding import attractors
from .proofs.equivalence.never import verify_never
from .proofs.equivalence.verdicts import Proved, Refuted, Undecided, Verdict
from .proofs.equivalence.verification import verify
from .proofs.extraction import extract
from .proofs.truth_table import truth_table
from .running import Setup, run, stream
from .signals.stimulus import RandomBits
from .signals.trace import Trace
from .simulation.simulator import Simulator
from .support.examples import copy_examples, examples
from .synthesis.smallest.record import Smallest
from .synthesis.smallest.summability import NotThreshold
from .views.output import draw, draw_basins, plot, view
from .views.trace_formats import write_trace

__all__ = [
    "Circuit",
    "FileResult",
    "Function",
    "LoadOptions",
    "Machine",
    "Mark",
    "MpsimError",
    "NotThreshold",
    "Place",
    "Proved",
    "RandomBits",
    "Refuted",
    "Report",
    "RispNetwork",
    "Setup",
    "Simulator",
    "Smallest",
    "Trace",
    "Undecided",
    "Verdict",
    "attractors",
    "canonical_net",
    "check",
    "check_file",
    "check_files",
    "compile",
    "copy_examples",
    "draw",
    "draw_basins",
    "examples",
    "experiments",
    "extract",
    "from_graph",
    "from_json",
    "language_server",
    "latency",
    "load",
    "load_design",
    "load_function",
    "load_machine",
    "machine_source",
    "mark",
    "minimize",
    "models",
    "parse",
    "plot",
    "regex_machine",
    "run",
    "run_test_files",
    "run_tests",
    "save",
    "save_machine",
    "smallest_net",
    "stream",
    "to_jflap",
    "to_json",
    "to_regex",
    "to_risp",
    "to_source",
    "to_verilog",
    "truth_table",
    "verify",
    "verify_never",
    "view",
    "why",
    "why_not_threshold",
    "write_trace",
]
