"""Writes small JFLAP files, and runs the machines that are read from them."""

import mpsim


def answers(machine, word):
    """The outputs that the net shows for the empty word, and after each symbol."""
    stimulus = {f"s_{symbol}": [letter == symbol for letter in word] for symbol in machine.symbols}
    trace = mpsim.Simulator(mpsim.canonical_net(machine)).run(stimulus, len(word) + 2)
    return [{name for name in trace if trace[name][t]} for t in range(1, trace.ticks)]


def jflap(*edges, kind="fa", extra=""):
    states = (
        f'<state id="0" name="A"><initial/>{extra}</state><state id="5" name="A"><final/></state>'
    )
    moves = (
        f"<transition><from>{a}</from><to>{b}</to><read>{r}</read><transout>{o}</transout></transition>"
        for a, b, r, o in edges
    )
    return (
        f"<structure><type>{kind}</type><automaton>{states}{''.join(moves)}</automaton></structure>"
    )
