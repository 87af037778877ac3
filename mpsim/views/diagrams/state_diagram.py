"""A machine as the usual state diagram."""

from collections import defaultdict

import graphviz

from mpsim.errors import counted
from mpsim.machines.machine import ACCEPT, EMPTY_MOVE, Machine, Transition
from mpsim.views.diagrams.drawing import new_graph, round_shape
from mpsim.views.diagrams.text import label

_MOST_LINES = 5  # of an edge's label
_MOST_LABELLED = 90  # edges
_WIDEST = 40
_QUICK_LAYOUT = {
    "layout": "neato",
    "overlap": "false",
    "sep": "+12",
    "maxiter": "100",
    "outputorder": "edgesfirst",
}


def state_diagram(machine: Machine, summarise: bool = True) -> graphviz.Digraph:
    pairs = len({(transition.source, transition.target) for transition in machine.transitions})
    is_summary = summarise and pairs > _MOST_LABELLED
    dot = new_graph("machine")
    dot.node_attr.update(style="filled", fillcolor="white")
    if is_summary:
        caption = f"A summary, without labels, of {counted(len(machine.transitions), 'transition')}"
        dot.graph_attr.update(_QUICK_LAYOUT, label=caption)
        dot.edge_attr.update(color="gray45", arrowsize="0.5")
    ids: dict[str | None, str] = {state: f"n{k}" for k, state in enumerate(machine.states)}
    for state in machine.states:
        moore = machine.moore.get(state, frozenset())
        lines = [state, _outputs(machine, moore - {ACCEPT})]
        outline = {"shape": round_shape(lines), "peripheries": str(1 + (ACCEPT in moore))}
        dot.node(ids[state], label(*lines), id=f"state{ids[state][1:]}", **outline)
    for k, state in enumerate(machine.starts):
        dot.node(f"start{k}", "", shape="point", width="0.06", fillcolor="black")
        dot.edge(f"start{k}", ids[state])

    between: dict[tuple[str, str | None], list[Transition]] = defaultdict(list)
    for transition in machine.transitions:
        between[transition.source, transition.target].append(transition)
    if any(target is None for _, target in between):
        dot.node(ids.setdefault(None, "halt"), "halt", shape="plaintext", id="halt")
    for (source, target), transitions in between.items():
        text = None if is_summary else _label(machine, transitions)
        id_ = "move" + "_".join(ids[end].removeprefix("n") for end in (source, target))
        dot.edge(ids[source], ids[target], text, id=id_)
    return dot


def _label(machine: Machine, transitions: list[Transition]) -> str:
    """A line for each answer, with the guards that give it."""
    guards = defaultdict(list)
    for transition in transitions:
        guards[_answer(machine, transition)].append(_guard(transition))
    lines = [_listed(list(dict.fromkeys(some))) + answer for answer, some in guards.items()]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES} more"]
    return label(*lines)


def _guard(transition: Transition) -> str:
    return "ε" if transition.guard == EMPTY_MOVE else transition.guard or "else"


def _listed(guards: list[str]) -> str:
    count = 1
    while count < len(guards) and len(", ".join(guards[: count + 1])) <= _WIDEST:
        count += 1
    text = ", ".join(guards[:count])
    return f"{text} (+{len(guards) - count})" if count < len(guards) else text


def _outputs(machine: Machine, names: frozenset[str]) -> str:
    return ", ".join(name for name in machine.output_names if name in names)


def _answer(machine: Machine, transition: Transition) -> str:
    """One array of outputs is a pattern, as in KISS2."""
    if len(machine.outputs) == 1 and all(machine.outputs.values()):
        return f" / {machine.answer(transition)}"
    return f" / {_outputs(machine, transition.emits)}" if transition.emits else ""
