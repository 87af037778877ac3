"""Lets the methods take turns until one of them decides, or the time is up."""

import time
from collections.abc import Callable
from functools import cache

from mpsim.errors import MpsimError, unknown
from mpsim.proofs.logic.gates import Model
from mpsim.proofs.logic.sums import expanded, is_wide
from mpsim.proofs.logic.threshold import Sum
from mpsim.proofs.methods.method import Finding, Method
from mpsim.proofs.methods.search import search

METHODS = ("auto", "search", "bmc", "induction", "pdr", "sweep", "linear")
_ON_GATES = METHODS[1:5]  # these start by turning all cells into gates

_TURN_SECONDS = 0.05
_SEARCH_HEAD_START = 0.2  # seconds; the search goes first, so a small job always has one answer
_HEAD_START = 3.0  # seconds, for a method that suits the model well
_NODES_PER_SECOND = 10_000  # a large model gives it a longer one
_SUITED_SHARE = 4  # such a method then gets this many times as much time as each other one
_FEW_TERMS = 32
_LARGEST_TO_UNROLL = 5_000  # nodes and terms, in all ticks together


def _start(name: str, model: Model, as_gates: Callable[[], Model]) -> Method:
    if name == "search":
        return search(as_gates())
    if name == "linear":
        from mpsim.proofs.methods.linear import linear

        return linear(model)
    from mpsim.proofs.methods import bounded, induction, pdr, sweep

    if name == "sweep":
        return sweep.sweep(model)
    methods = {"bmc": bounded.bounded, "induction": induction.induction, "pdr": pdr.pdr}
    return methods[name](as_gates())


def _chosen(model: Model, method: str) -> tuple[list[str], str | None]:
    """The methods that take turns, and the one among them that suits the model best, if any."""
    if method != "auto":
        return [method], None
    wide = list(filter(is_wide, model.sums.values()))
    if model.memory is None:
        return [*_ON_GATES, *["linear"] * any(map(_counts_many, wide))], None
    is_large = model.cost * (model.memory + 1) > _LARGEST_TO_UNROLL
    if wide:  # unrolling the adders of many wide cells would only waste the time
        return [*([] if is_large else ["bmc", "search"]), "sweep", "linear"], "linear"
    return ["bmc", "search", "sweep"], "sweep" if is_large else None


def _counts_many(rule: Sum) -> bool:
    """Whether a rule is far from an AND and an OR, unlike the wide cells of a machine's net."""
    weights = [weight for _, weight in rule.terms]
    return min(rule.need, sum(weights) - rule.need) > _FEW_TERMS * max(weights)


def check_method(name: str) -> None:
    if name not in METHODS:
        raise unknown("method", name, METHODS)


def decide(model: Model, method: str, deadline: float) -> Finding | int:
    """A finding, or else the number of ticks that are known to be safe."""
    if time.monotonic() > deadline:
        return 0
    as_gates = cache(lambda: expanded(model, deadline).retimed())
    names, suited = _chosen(model, method)
    spent = {name: -_SEARCH_HEAD_START * (name == "search") for name in names}
    if suited:
        head_start = _HEAD_START + model.cost / _NODES_PER_SECOND
        spent[suited] = -_SEARCH_HEAD_START - head_start / _SUITED_SHARE
    running: dict[str, Method] = {}
    depth = 0
    while spent and (began := time.monotonic()) < deadline:
        name = min(spent, key=spent.__getitem__)
        try:
            if name not in running:
                running[name] = _start(name, model, as_gates)
                began = time.monotonic()  # the gates are made once, for all the methods
            depth = max(depth, next(running[name]))
            while time.monotonic() < min(began + _TURN_SECONDS, deadline):
                depth = max(depth, next(running[name]))
        except StopIteration as end:
            if end.value is not None:
                return end.value
            del spent[name], running[name]
        except TimeoutError:
            break
        except MpsimError:  # it needs too many gates, but another method may need fewer
            has_started = running.pop(name, None)
            for failed in [name] if has_started else _ON_GATES:
                spent.pop(failed, None)
            if not spent:
                raise
        else:
            spent[name] += (time.monotonic() - began) / (_SUITED_SHARE if name == suited else 1)
    return depth
