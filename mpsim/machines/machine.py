"""A finite-state machine, whichever file it came from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from mpsim import limits
from mpsim.circuit.names import Shape, flat_names
from mpsim.errors import MpsimError, Place, counted, unknown
from mpsim.machines.guards import common, overlaps, uncovered
from mpsim.support.display import Displayable
from mpsim.support.unicode import composed

ACCEPT = "accept"
EMPTY_MOVE = ""


def alphabet_symbols(alphabet: Iterable[str]) -> list[str]:
    """The symbols, each in one Unicode form. In a string, each character is a symbol."""
    return list(composed(alphabet) if isinstance(alphabet, str) else map(composed, alphabet))


class Transition(NamedTuple):
    source: str
    guard: str | None  # a symbol, a pattern, EMPTY_MOVE, or None for `else`
    target: str | None  # None: the machine halts after this transition
    emits: frozenset[str] = frozenset()  # flat names of outputs
    unspecified: frozenset[str] = frozenset()  # outputs that may be anything
    place: Place | None = None
    cell: str | None = None  # names the one cell that it shares with others from the same text


class Gap(NamedTuple):
    """Inputs on which a state has no transition."""

    state: str
    guards: list[str]  # the first few, and none if the search gave up


@dataclass(frozen=True, eq=False, repr=False)
class Machine(Displayable):
    """A symbol machine if it has `symbols`, and otherwise a wire machine on its `inputs`."""

    name: str
    states: Sequence[str]
    starts: Sequence[str]
    transitions: Sequence[Transition]
    outputs: Mapping[str, Shape]
    symbols: Sequence[str] = ()
    inputs: Mapping[str, Shape] = field(default_factory=dict)
    moore: Mapping[str, frozenset[str]] = field(default_factory=dict)  # state: its outputs
    enable: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)
    place: Place | None = None

    def __repr__(self) -> str:
        states = counted(len(self.states), "state")
        return f"<Machine {self.name}: {states}, {counted(len(self.transitions), 'transition')}>"

    @cached_property
    def wires(self) -> list[str]:
        return [flat for name, shape in self.inputs.items() for flat in flat_names(name, shape)]

    @cached_property
    def output_names(self) -> list[str]:
        return [flat for name, shape in self.outputs.items() for flat in flat_names(name, shape)]

    @cached_property
    def leaving(self) -> dict[str, list[Transition]]:
        """Each state's transitions. In a symbol machine, `else` is spelt out."""
        found: dict[str, list[Transition]] = {state: [] for state in self.states}
        for transition in self.transitions:
            found[transition.source].append(transition)
        return {s: self._spelt_out(ts) for s, ts in found.items()} if self.symbols else found

    def _spelt_out(self, transitions: list[Transition]) -> list[Transition]:
        result = [t for t in transitions if t.guard is not None]
        covered = {t.guard for t in result}
        for other in (t for t in transitions if t.guard is None):
            result += [other._replace(guard=s) for s in self.symbols if s not in covered]
        return result

    def emitted(self, transition: Transition) -> frozenset[str]:
        """What a transition emits, with the Moore outputs of its target."""
        return transition.emits | self.moore.get(transition.target or "", frozenset())

    @cached_property
    def _empty_moves(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for transition in self.transitions:
            if transition.guard == EMPTY_MOVE and transition.target is not None:
                found[transition.source].append(transition.target)
        return dict(found)

    def closure(self, states: Iterable[str]) -> frozenset[str]:
        """These states, and those that empty moves lead to from them."""
        found = set(states)
        pending = list(found) if self._empty_moves else []
        while pending:
            for target in self._empty_moves.get(pending.pop(), ()):
                if target not in found:
                    found.add(target)
                    pending.append(target)
        return frozenset(found)

    def moore_outputs(self, states: Iterable[str]) -> frozenset[str]:
        return frozenset().union(*(self.moore.get(state, ()) for state in states))

    def starting_at(self, state: str) -> "Machine":
        state = composed(state)
        if state not in self.states:
            raise unknown("state", state, self.states, self.place)
        return replace(self, starts=[state])

    def with_symbols(self, symbols: Iterable[str]) -> "Machine":
        """The same machine over a larger alphabet. It halts on each new symbol."""
        if not (more := [symbol for symbol in symbols if symbol not in self.symbols]):
            return self
        transitions = [transition for leaving in self.leaving.values() for transition in leaving]
        return replace(self, symbols=[*self.symbols, *more], transitions=transitions)

    @cached_property
    def nondeterminism(self) -> MpsimError | None:
        """What makes the machine nondeterministic, if anything does."""
        if len(self.starts) > 1:
            return MpsimError("this machine has several start states", self.place)
        for state, transitions in self.leaving.items():
            for transition in transitions:
                if transition.guard == EMPTY_MOVE:
                    return MpsimError(f"`{state}` has an empty move", transition.place)
            for earlier, later, guard in self._conflicts(transitions):
                message = f"two transitions from `{state}` disagree on `{guard}`"
                return MpsimError(message, later.place, other=earlier.place)
        return None

    def _conflicts(self, leaving: list[Transition]) -> Iterator[tuple[Transition, Transition, str]]:
        by_guard = defaultdict(list)
        on_wires = []
        for transition in leaving:
            if self.symbols or transition.guard is None:
                by_guard[transition.guard or "else"].append(transition)
            else:
                on_wires.append(transition)
        for guard, rivals in by_guard.items():
            if len(rivals) > 1:
                for earlier, later in self._disagreements(rivals, [""] * len(rivals)):
                    yield earlier, later, guard
        for earlier, later in self._disagreements(on_wires, [t.guard or "" for t in on_wires]):
            yield earlier, later, common(earlier.guard or "", later.guard or "")

    def _disagreements(
        self, rivals: list[Transition], guards: list[str]
    ) -> Iterator[tuple[Transition, Transition]]:
        limits.RIVALS.check(len(rivals), self.place)
        into: dict[str | None, int] = defaultdict(int)
        for k, transition in enumerate(rivals):
            into[transition.target] |= 1 << k
        answers = overlaps([self.answer(transition) for transition in rivals])
        meetings = overlaps(guards)
        for k, (meeting, agreeing) in enumerate(zip(meetings, answers, strict=True)):
            if rivals[k].target is not None:
                agreeing &= into[rivals[k].target] | into[None]
            if clash := meeting & ~agreeing & ((1 << k) - 1):
                yield rivals[clash.bit_length() - 1], rivals[k]

    def answer(self, transition: Transition) -> str:
        """A transition's outputs as a pattern."""
        emitted = self.emitted(transition)
        return "".join(
            "1" if name in emitted else "-" if name in transition.unspecified else "0"
            for name in self.output_names
        )

    def check(self) -> None:
        """Refuses a machine that has no canonical net."""
        if not self.starts:
            hint = "name one with `start`, or with --start"
            raise MpsimError(f"the machine `{self.name}` has no start state", self.place, hint)
        others = {t.source for t in self.transitions if t.guard is None}
        limits.TRANSITIONS.check(len(others) * len(self.symbols), self.place)
        reached = 0
        for state in self._empty_moves:
            reached += len(self.closure([state]))
            limits.EMPTY_MOVES.check(reached, self.place)
        if (error := self.nondeterminism) is None:
            return
        if not set(self.output_names) <= {ACCEPT}:
            error.hint = "only a machine whose one output is `accept` may be nondeterministic"
            raise error
        for transition in self.transitions:
            if transition.guard is None and not self.symbols:
                message = "`else` on wires needs a deterministic machine"
                raise MpsimError(
                    f"{message}, but {error.message}",
                    transition.place,
                    other=error.place,
                )
            if transition.guard == EMPTY_MOVE and transition.emits:
                raise MpsimError("an empty move cannot emit", transition.place)

    def gaps(self, most: int = 9) -> Iterator[Gap]:
        """Where the machine halts for want of a transition."""
        for state, transitions in self.leaving.items():
            guards = {transition.guard for transition in transitions}
            missing: Iterator[str | None]
            if self.symbols:
                missing = (symbol for symbol in self.symbols if symbol not in guards)
            elif None in guards:
                continue
            else:
                missing = uncovered(sorted(filter(None, guards)), len(self.wires))
            if found := list(islice(missing, most)):
                yield Gap(state, [guard for guard in found if guard is not None])
