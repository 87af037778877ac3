"""What a notebook shows for a circuit, a machine, a trace and a verdict."""

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError
from mpsim.machines.machine import Machine
from mpsim.proofs.equivalence.verdicts import Refuted, Verdict
from mpsim.signals.trace import Trace
from mpsim.views.diagrams.circuit_diagram import diagram
from mpsim.views.diagrams.render import render
from mpsim.views.diagrams.state_diagram import state_diagram
from mpsim.views.plots import traces as plots


def picture(subject: Circuit | Machine | Trace | Verdict) -> str | None:
    """Returns SVG text. If there can be no picture it returns None, and the `repr` is shown."""
    try:
        if isinstance(subject, Circuit | Machine):
            dot = diagram(subject).dot if isinstance(subject, Circuit) else state_diagram(subject)
            return render(dot, "svg").decode()
        if isinstance(subject, Trace):
            return plots.trace_picture(subject, "svg").decode()
        if isinstance(subject, Refuted):
            title = "refuted" if subject.lag is None else f"refuted at lag {subject.lag}"
            return plots.trace_picture(subject.trace(), "svg", title=title).decode()
        return plots.banner(subject.summary(), "svg").decode()
    except MpsimError:
        return None
