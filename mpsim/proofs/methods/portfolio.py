"""Lets the methods take turns until one of them decides, or the time is up."""

import time
from collections.abc import Callable, Sequence

from mpsim.errors import unknown
from mpsim.proofs.logic.gates import Model
from mpsim.proofs.methods.method import Finding, Method
from mpsim.proofs.methods.search import search

METHODS = ("auto", "search", "bmc", "induction", "pdr")

# The search goes first, so that a small job always gets the same answer.
_HEAD_START_SECONDS = 0.2
_TURN_SECONDS = 0.05


def _method(name: str) -> Callable[[Model], Method]:
    if name == "search":
        return search
    from mpsim.proofs.methods import bounded, induction, pdr

    return {"bmc": bounded.bounded, "induction": induction.induction, "pdr": pdr.pdr}[name]


def _chosen(model: Model, method: str) -> Sequence[str]:
    if method != "auto":
        return [method]
    return METHODS[1:] if model.memory is None else ["bmc", "search"]


def check_method(name: str) -> None:
    if name not in METHODS:
        raise unknown("method", name, METHODS)


def decide(model: Model, method: str, deadline: float) -> Finding | int:
    """A finding, or else the number of ticks that are known to be safe."""
    if time.monotonic() > deadline:
        return 0
    model = model.retimed()
    running: dict[str, Method] = {}
    spent, depth = dict.fromkeys(_chosen(model, method), 0.0), 0
    if "search" in spent:
        spent["search"] = -_HEAD_START_SECONDS
    while spent and (began := time.monotonic()) < deadline:
        name = min(spent, key=spent.__getitem__)
        if name not in running:
            running[name] = _method(name)(model)
        try:
            depth = max(depth, next(running[name]))
            while time.monotonic() < min(began + _TURN_SECONDS, deadline):
                depth = max(depth, next(running[name]))
        except StopIteration as end:
            if end.value is not None:
                return end.value
            del spent[name], running[name]
        else:
            spent[name] += time.monotonic() - began
    return depth
