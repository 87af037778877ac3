"""The stated limits. Each is checked as soon as a size is known, before the memory is taken."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mpsim.errors import MpsimError, Place

TOO_LARGE = "too large: "  # how the error for any limit begins


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, amount: int, place: Place | None = None, hint: str | None = None) -> None:
        if amount > self.most:
            shown = f"{amount:,}" if amount < 10**18 else "over 10**18"
            message = f"{TOO_LARGE}{shown} {self.unit}; the limit is {self.most:,}"
            raise MpsimError(message, place, hint)


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Room for parts and brackets nested to their limits, which Python's default lacks."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, 10_000))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


# Circuits
CELLS = Limit(10_000_000, "cells")
INPUTS = Limit(10_000_000, "inputs")
PORTS = Limit(50_000_000, "signals and ports")
FIBERS = Limit(50_000_000, "fibers")
DELAY = Limit(1_000_000, "ticks of delay")
DELAY_LINES = Limit(2**30, "bytes of delay lines")
DIMENSIONS = Limit(16, "dimensions")
DIGITS = Limit(300, "digits in a number")

# The language
PASSES = Limit(2_000_000, "loop passes and parts")
NESTING = Limit(200, "levels of nesting")
ENTRIES = Limit(50_000_000, "entries in a list or matrix")
LIST_WORK = Limit(200_000_000, "list entries made or searched")
LAG = Limit(1_000_000, "ticks of lag")
ALL_PASSES = Limit(10_000_000, "loop passes in all that is built from one file")
STEPS = Limit(10**11, "ticks times signals and fibers")
TESTS = Limit(100_000_000, "signals, fibers and entries in the tests of one definition")
ERRORS = Limit(20, "errors that are reported for one file")
SKIPPED = Limit(200_000, "words and signs that are skipped after syntax errors")
AFTER_ERROR = Limit(20_000, "statements that are built after an error")

# Machines
TRANSITIONS = Limit(2_000_000, "transitions")
RIVALS = Limit(100_000, "transitions from one state that may overlap")
EMPTY_MOVES = Limit(5_000_000, "states that empty moves reach, counted from each state")
LABEL_SPLITS = Limit(5_000_000, "steps to split JFLAP 8 labels into symbols")
REGEX_TEXT = Limit(1_000_000, "characters in a regular expression")
REGEX = Limit(100_000, "symbols in a regular expression, with its repeats written out")

# Functions
FUNCTION_FILE = Limit(2**24, "bytes in a function file")
FUNCTION_PORTS = Limit(100_000, "inputs or outputs of a function")
FUNCTION_GATES = Limit(1_000_000, "gates in a function")
WORD_BITS = Limit(10_000, "bits in a number that depends on the inputs")
WORD_WORK = Limit(20_000_000, "terms and bits in the numbers of a `logic` definition")
COMPARED_ROWS = Limit(100_000, "rows that may contradict each other, in a table or a PLA")
WRITTEN_REGEX = Limit(10_000, "symbols in a regular expression that is written")

# Files
TEXT = Limit(2**28, "bytes in a text file")
MACHINE_FILE = Limit(2**24, "bytes in a machine file")
DOT_FILE = Limit(2**22, "bytes in a DOT file")
TEXT_ART = Limit(2**24, "bytes of text art")
SIDE_FILE = Limit(2**30, "bytes in a file that `meta` names")
JSON_VALUES = Limit(20_000_000, "values in a JSON file")
TABLE_LINES = Limit(20_000_000, "lines in a table")
WORKBOOK = Limit(2**26, "bytes in a workbook, unpacked")
WORKBOOK_CELLS = Limit(5_000_000, "cells in a workbook, with the empty ones between")
CATEGORIES = Limit(1_000, "different words in a column of text")
PIXELS = Limit(10_000_000, "pixels in an image")

# Analyses and results
GATES = Limit(2_000_000, "gates and latches in a proof")
DRAWN_STATES = Limit(2**16, "states in a graph of basins")
LATENCY_SEARCH = Limit(5_000_000, "steps in the search for the latency")
EXPLAINED_TICK = Limit(100_000_000, "ticks before the one to be shown")
TRACE = Limit(2**31, "bytes of trace or stimulus in memory")
FLAT_GRAPH = Limit(2_000_000, "signals and fibers in a flat graph, JSON or Verilog")
