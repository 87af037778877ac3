"""A finite-state machine, whichever file it came from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from mpsim import limits
from mpsim.circuit.names import Shape, flat_names
from mpsim.errors import MpsimError, Place, counted, option, unknown
from mpsim.machines.guards import common, overlaps, uncovered
from mpsim.support.display import Displayable
from mpsim.support.unicode import composed

ACCEPT = "accept"
EMPTY_MOVE = ""


def alphabet_symbols(alphabet: Iterable[str]) -> list[str]:
    """The symbols, each in one Unicode form. In a string, each character is a symbol."""
    return list(composed(alphabet) if isinstance(alphabet, str) else map(composed, alphabet))


class Transition(NamedTuple):
    """One transition of a machine.

    Attributes:
        source: the state that it leaves.
        guard: a symbol, a pattern such as `1-0`, `""` for an empty move, or None for `else`.
        target: the next state, or None if the machine halts after this transition.
        emits: the outputs that are 1.
        unspecified: the outputs that may have any value.
        place: where it is in its file, or None.
        cell: the name of a cell of the canonical net that several transitions share, or None.
    """

    source: str
    guard: str | None
    target: str | None
    emits: frozenset[str] = frozenset()
    unspecified: frozenset[str] = frozenset()
    place: Place | None = None
    cell: str | None = None


class Gap(NamedTuple):
    """Inputs on which a state has no transition.

    Attributes:
        state: the state.
        guards: the first few such symbols or patterns. It is empty if the search took too long.
    """

    state: str
    guards: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Machine(Displayable):
    """A finite-state machine. Get one from `load_machine`, `regex_machine` or `extract`.

    A symbol machine reads one of its `symbols` at each tick. A wire machine has no symbols, and
    reads one bit from each of its `inputs`.

    Attributes:
        name: the name of the machine.
        states: the names of the states.
        starts: the start states. A deterministic machine has one.
        transitions: the transitions.
        outputs: the shape of each output, by name. A single bit has the shape `()`.
        symbols: the alphabet of a symbol machine.
        inputs: the shape of each input of a wire machine, by name.
        moore: for a state, the outputs that are 1 when the machine enters it.
        enable: an input that must be 1 for the machine to move, or None.
        meta: the values of its `meta` statements.
        place: where it is defined, or None.
    """

    name: str
    states: Sequence[str]
    starts: Sequence[str]
    transitions: Sequence[Transition]
    outputs: Mapping[str, Shape]
    symbols: Sequence[str] = ()
    inputs: Mapping[str, Shape] = field(default_factory=dict)
    moore: Mapping[str, frozenset[str]] = field(default_factory=dict)
    enable: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)
    place: Place | None = None

    def __repr__(self) -> str:
        states = counted(len(self.states), "state")
        return f"<Machine {self.name}: {states}, {counted(len(self.transitions), 'transition')}>"

    @cached_property
    def wires(self) -> list[str]:
        """The name of each input bit, such as `x[0]`."""
        return [flat for name, shape in self.inputs.items() for flat in flat_names(name, shape)]

    @cached_property
    def output_names(self) -> list[str]:
        """The name of each output bit, such as `y[0]`."""
        return [flat for name, shape in self.outputs.items() for flat in flat_names(name, shape)]

    @cached_property
    def leaving(self) -> dict[str, list[Transition]]:
        """The transitions from each state.

        In a symbol machine, `else` becomes one transition for each symbol that it covers.
        """
        found: dict[str, list[Transition]] = {state: [] for state in self.states}
        for transition in self.transitions:
            found[transition.source].append(transition)
        return (
            {s: self._with_else_expanded(ts) for s, ts in found.items()} if self.symbols else found
        )

    def _with_else_expanded(self, transitions: list[Transition]) -> list[Transition]:
        result = [t for t in transitions if t.guard is not None]
        covered = {t.guard for t in result}
        for other in (t for t in transitions if t.guard is None):
            result += [other._replace(guard=s) for s in self.symbols if s not in covered]
        return result

    def emitted(self, transition: Transition) -> frozenset[str]:
        """Finds the outputs that are 1 after a transition.

        Args:
            transition: a transition of this machine.

        Returns:
            Its own outputs, and the Moore outputs of its target.
        """
        return transition.emits | self.moore.get(transition.target or "", frozenset())

    @cached_property
    def _empty_moves(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for transition in self.transitions:
            if transition.guard == EMPTY_MOVE and transition.target is not None:
                found[transition.source].append(transition.target)
        return dict(found)

    def closure(self, states: Iterable[str]) -> frozenset[str]:
        """Follows empty moves (the epsilon closure).

        Args:
            states: the states to start from.

        Returns:
            These states, and all that can be reached from them by empty moves.
        """
        found = set(states)
        pending = list(found) if self._empty_moves else []
        while pending:
            for target in self._empty_moves.get(pending.pop(), ()):
                if target not in found:
                    found.add(target)
                    pending.append(target)
        return frozenset(found)

    def moore_outputs(self, states: Iterable[str]) -> frozenset[str]:
        """Collects the Moore outputs of some states.

        Args:
            states: the states.

        Returns:
            The outputs that at least one of them has.
        """
        return frozenset().union(*(self.moore.get(state, ()) for state in states))

    def starting_at(self, state: str) -> "Machine":
        """Makes a copy with another start state.

        Args:
            state: the new start state.

        Returns:
            The copy.

        Raises:
            MpsimError: there is no such state.
        """
        state = composed(state)
        if state not in self.states:
            raise unknown("state", state, self.states, self.place)
        return replace(self, starts=[state])

    def with_symbols(self, symbols: Iterable[str]) -> "Machine":
        """Extends the alphabet.

        Args:
            symbols: the symbols to add, if the machine does not have them yet.

        Returns:
            A machine with the same transitions. It halts on each new symbol.
        """
        if not (more := [symbol for symbol in symbols if symbol not in self.symbols]):
            return self
        transitions = [transition for leaving in self.leaving.values() for transition in leaving]
        return replace(self, symbols=[*self.symbols, *more], transitions=transitions)

    @cached_property
    def nondeterminism(self) -> MpsimError | None:
        """An error that says why the machine is nondeterministic. None if it is deterministic."""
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
        """Writes the outputs of a transition as a pattern.

        Args:
            transition: a transition of this machine.

        Returns:
            A `1`, a `0` or, if it is unspecified, a `-` for each of `output_names`.
        """
        emitted = self.emitted(transition)
        return "".join(
            "1" if name in emitted else "-" if name in transition.unspecified else "0"
            for name in self.output_names
        )

    def check(self) -> None:
        """Checks that the machine has a canonical net.

        Raises:
            MpsimError: it has no start state, is too large, or is nondeterministic and has an
                output other than `accept`.
        """
        if not self.starts:
            hint = f"add a `start` statement, or give {option('start')}"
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
        """Finds where the machine halts because it has no transition.

        Args:
            most: how many symbols or patterns to list for each state.

        Returns:
            A `Gap` for each state that has one.
        """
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
