"""Random machines, with a way to run them that shares no code with mpsim."""

from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st

STATES = ["P", "Q", "R", "S"]


class Spec(NamedTuple):
    header: str
    starts: list
    rows: list  # (state, guard or "else", next state, emitted outputs)
    moore: dict
    outputs: list

    def source(self):
        lines = [
            self.header,
            f"output {', '.join(self.outputs)}",
            f"start {', '.join(self.starts)}",
        ]
        lines += [f"state {s} emit {', '.join(o)}" for s, o in self.moore.items() if o]
        for state, guard, target, emits in self.rows:
            on = guard if guard == "else" else f'on "{guard}"'
            lines.append(f"{state} -> {target} {on}" + f" emit {', '.join(emits)}" * bool(emits))
        return "fsm m {\n" + "\n".join(lines) + "\n}"

    def closure(self, states):
        more = states | {t for s, guard, t, _ in self.rows if s in states and guard == ""}
        return states if more == states else self.closure(more)

    def answers(self, word, fits):
        """The outputs at each tick of the net. None in the word is a tick on which it holds."""
        states = self.closure(set(self.starts))
        yield set()
        yield {output for state in states for output in self.moore.get(state, ())}
        for letter in word:
            if letter is None:
                yield set()
                continue
            taken = []
            for state in states:
                own = [row for row in self.rows if row[0] == state]
                matching = [
                    row for row in own if row[1] not in ("", "else") and fits(row[1], letter)
                ]
                taken += matching or [row for row in own if row[1] == "else"]
            states = self.closure({row[2] for row in taken})
            yield {o for row in taken for o in row[3]} | {
                o for s in states for o in self.moore.get(s, ())
            }


def matches(pattern, letter):
    return all(p in (bit, "-") for p, bit in zip(pattern, letter, strict=True))


states = st.sampled_from(STATES)


emitted = st.lists(st.sampled_from(["u", "v"]), unique=True).map(sorted)


@st.composite
def transducers(draw, header, guards, overlap):
    rows = []
    for state in STATES:
        own = []
        for guard in draw(st.lists(st.sampled_from(guards), max_size=5)):
            rivals = {(t, tuple(e)) for _, g, t, e in own if overlap(g, guard)}
            if len(rivals) < 2:  # rows that overlap must agree
                own.append(
                    (state, guard, *(rivals.pop() if rivals else draw(st.tuples(states, emitted))))
                )
        rows += own + [(state, "else", draw(states), draw(emitted))] * (draw(st.integers(0, 3)) > 0)
    return Spec(header, [draw(states)], rows, draw(st.dictionaries(states, emitted)), ["u", "v"])


def acceptors(header, guards):
    rows = st.lists(
        st.tuples(states, st.sampled_from(guards), states, st.just([])), min_size=4, max_size=16
    )
    starts = st.lists(states, min_size=1, unique=True)
    moore = st.dictionaries(states, st.just(["accept"]))
    return st.builds(Spec, st.just(header), starts, rows, moore, st.just(["accept"]))


SYMBOLS = "symbols a, b, c"


symbol_machines = transducers(SYMBOLS, "abc", str.__eq__) | acceptors(
    SYMBOLS, [*"aabbc", "", "else"]
)


PATTERNS = ["".join(p) for p in product("01-", repeat=3)]


LETTERS = ["".join(p) for p in product("01", repeat=3)]


def wire_machines(header):
    def overlap(first, second):
        return any(matches(first, letter) and matches(second, letter) for letter in LETTERS)

    return transducers(header, PATTERNS, overlap) | acceptors(header, [*PATTERNS, "", "", "---"])
