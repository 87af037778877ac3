"""The engines by name. Each is imported on first use, since some of them import numba."""

from importlib import import_module
from typing import Any

from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError, unknown

_CLASSES = {"reference": "ReferenceEngine", "event": "EventEngine", "dense": "DenseEngine"}
ENGINES = ("auto", *_CLASSES)


def obstacle(name: str, netlist: Netlist) -> str | None:
    """What keeps an engine from running a netlist, if anything does."""
    finder = getattr(import_module(f"mpsim.engines.{name}"), "obstacle", None)
    return finder(netlist) if finder else None


def check(name: str, netlist: Netlist) -> None:
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    if name != "auto" and (reason := obstacle(name, netlist)):
        message = f"the `{name}` engine cannot run a circuit with {reason}"
        raise MpsimError(message, hint="`auto` and `event` run every circuit")


def make(name: str, netlist: Netlist, seed: int) -> Any:
    return getattr(import_module(f"mpsim.engines.{name}"), _CLASSES[name])(netlist, seed)
