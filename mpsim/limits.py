"""The stated limits. Each is checked as soon as a size is known, before the memory is taken."""

from typing import NamedTuple

from mpsim.errors import MpsimError, Place


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, amount: int, place: Place | None = None) -> None:
        if amount > self.most:
            shown = f"{amount:,}" if amount < 10**18 else "over 10**18"
            raise MpsimError(f"too large: {shown} {self.unit}; the limit is {self.most:,}", place)


CELLS = Limit(10_000_000, "cells")
INPUTS = Limit(10_000_000, "inputs")
PORTS = Limit(50_000_000, "signals and ports")
FIBERS = Limit(50_000_000, "fibers")
PASSES = Limit(2_000_000, "loop passes and parts")
DELAY = Limit(1_000_000, "ticks of delay")
DELAY_LINES = Limit(2**30, "bytes of delay lines")
NESTING = Limit(200, "levels of nesting")
DIMENSIONS = Limit(16, "dimensions")
DIGITS = Limit(300, "digits in a number")
ENTRIES = Limit(50_000_000, "entries in a list or matrix")
LIST_WORK = Limit(200_000_000, "list entries made or searched")
REGEX = Limit(100_000, "symbols in a regular expression, with its repeats written out")
TRANSITIONS = Limit(2_000_000, "transitions")
GATES = Limit(2_000_000, "gates and latches in a proof")
MACHINE_FILE = Limit(2**24, "bytes in a JFLAP file")
DOT_FILE = Limit(2**20, "bytes in a DOT file")
PIXELS = Limit(10_000_000, "pixels in an image")
TEXT = Limit(2**28, "bytes in a text file")
TRACE = Limit(2**31, "bytes of trace or stimulus in memory")
FLAT_GRAPH = Limit(2_000_000, "signals and fibers in a flat graph")
