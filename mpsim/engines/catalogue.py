"""The engines by name. Each is imported on first use, since some of them import numba."""

from importlib import import_module
from typing import Any

from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError, unknown

ENGINES = ("auto", "reference", "event", "table", "vector", "flip", "dense", "packed")
# What each can do itself. The event engine steps in for the rest.
SINGLE = ("reference", "event", "table", "vector", "flip", "dense")
STOPPING = ("reference", "event", "dense")  # ends a run at its `until`
BATCH = ("flip", "dense", "packed")
SETTLING = ("flip", "dense")


def module_of(name: str) -> str:
    return f"mpsim.engines.{name}" + ("" if name in ("reference", "flip", "dense") else ".engine")


def obstacle(name: str, netlist: Netlist) -> str | None:
    """What keeps an engine from running a netlist, if anything does."""
    finder = getattr(import_module(module_of(name)), "obstacle", None)
    return finder(netlist) if finder else None


def check(name: str, netlist: Netlist) -> None:
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    if name != "auto" and (reason := obstacle(name, netlist)):
        message = f"the `{name}` engine cannot run a circuit with {reason}"
        raise MpsimError(message, hint="`auto` and `event` run every circuit")


def make(name: str, netlist: Netlist, seed: int) -> Any:
    return getattr(import_module(module_of(name)), f"{name.title()}Engine")(netlist, seed)
