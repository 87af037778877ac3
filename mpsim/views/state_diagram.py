"""A machine as the usual state diagram."""

from collections import defaultdict

import graphviz

from mpsim.errors import counted
from mpsim.machines.machine import ACCEPT, EMPTY_MOVE, Machine, Transition
from mpsim.views.drawing import label, new_graph

_MOST_LINES = 5  # of an edge's label
_MOST_LABELLED = 90  # edges
_WIDEST = 40


def state_diagram(machine: Machine, summarise: bool = True) -> graphviz.Digraph:
    pairs = len({(transition.source, transition.target) for transition in machine.transitions})
    is_summary = summarise and pairs > _MOST_LABELLED
    caption = f"A summary, without labels, of {counted(len(machine.transitions), 'transition')}"
    quick = {
        "layout": "neato",
        "overlap": "false",
        "sep": "+12",
        "maxiter": "100",
        "outputorder": "edgesfirst",
        "label": caption,
    }
    dot = new_graph("machine", **quick if is_summary else {})
    dot.node_attr.update(style="filled", fillcolor="white")
    dot.edge_attr.update({"color": "gray45", "arrowsize": "0.5"} if is_summary else {})
    ids: dict[str | None, str] = {state: f"n{k}" for k, state in enumerate(machine.states)}
    for state in machine.states:
        moore = machine.moore.get(state, frozenset())
        lines = [state, _outputs(machine, moore - {ACCEPT}) if moore - {ACCEPT} else ""]
        shape = "circle" if max(map(len, lines)) <= 6 else "ellipse"
        dot.node(ids[state], label(*lines), shape=shape, peripheries=str(1 + (ACCEPT in moore)))
    for k, state in enumerate(machine.starts):
        dot.node(f"start{k}", "", shape="point", width="0.06", fillcolor="black")
        dot.edge(f"start{k}", ids[state])

    between: dict[tuple[str, str | None], dict[str, list[str]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for transition in machine.transitions:
        between[transition.source, transition.target][_answer(machine, transition)].append(
            _guard(transition)
        )
    if any(target is None for _, target in between):
        dot.node(ids.setdefault(None, "halt"), "halt", shape="plaintext")
    for (source, target), guards in between.items():
        lines = [_listed(list(dict.fromkeys(some))) + answer for answer, some in guards.items()]
        more = [f"and {len(lines) - _MOST_LINES} more"] * (len(lines) > _MOST_LINES)
        dot.edge(
            ids[source], ids[target], None if is_summary else label(*lines[:_MOST_LINES], *more)
        )
    return dot


def _guard(transition: Transition) -> str:
    return "ε" if transition.guard == EMPTY_MOVE else transition.guard or "else"


def _listed(guards: list[str]) -> str:
    count = max(
        1, sum(len(", ".join(guards[: k + 1])) <= _WIDEST for k in range(min(len(guards), _WIDEST)))
    )
    return ", ".join(guards[:count]) + f" (+{len(guards) - count})" * (count < len(guards))


def _outputs(machine: Machine, names: frozenset[str]) -> str:
    return ", ".join(name for name in machine.output_names if name in names)


def _answer(machine: Machine, transition: Transition) -> str:
    """One array of outputs is a pattern, as in KISS2."""
    if len(machine.outputs) == 1 and all(machine.outputs.values()):
        return f" / {machine.answer(transition)}"
    return f" / {_outputs(machine, transition.emits)}" if transition.emits else ""
