"""Runs a circuit in one call, with inputs and initial values in any form that people write."""

import shlex
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypedDict, Unpack

from mpsim.circuit import structure
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.names import POTENTIAL
from mpsim.circuit.netlist import Netlist, lower
from mpsim.designs import Design, as_circuit
from mpsim.errors import MpsimError, option
from mpsim.formats.traces.stimuli import parse_stimulus, read_stimulus
from mpsim.machines.canonical import LAG
from mpsim.signals import frames
from mpsim.signals.stimulus import Stimulus
from mpsim.signals.trace import Trace, join
from mpsim.signals.words import symbol_inputs, word_stimulus
from mpsim.simulation.simulator import MAX_TICKS, Simulator, Values
from mpsim.support.files import PathLike
from mpsim.support.unicode import composed


class Setup(TypedDict, total=False):
    """The keyword arguments that `run`, `stream`, `draw`, `view` and `why` have in common.

    Attributes:
        inputs: A table file, with a header of input names and one row for each tick.
        word: One symbol for each tick, such as `"abba"`, `"up down"` or `["up", "down"]`. For a
            circuit without `s_X` inputs, one bit pattern for each tick, such as `"01 11"`.
        init: Values at tick 0, such as `{"A": 1}`. An array also takes text: a bit pattern
            (`"0110"`), a binary number (`"0b110"`) or the name of a file with a pattern.
        stuck: Cells and inputs that keep one value. The values are written as for `init`.
        seed: The seed for noise, for random inputs and for `order random`. The default is 0.
        engine: The name of an engine. The default, `"auto"`, chooses one.
        note: Called with each remark about the `inputs` table, such as a missing column. The
            default is `warnings.warn`.
    """

    inputs: PathLike | None
    word: str | Iterable[str] | None
    init: Values | None
    stuck: Values | None
    seed: int
    engine: str
    note: Callable[[str], None]


def run(
    circuit: Design,
    stimulus: Values | None = None,
    ticks: int | None = None,
    watch: Iterable[str] = (),
    until: str | None = None,
    *,
    report: Callable[[int, int], None] | None = None,
    **setup: Unpack[Setup],
) -> Trace:
    """Simulates a circuit or a machine from tick 0, and records its inputs and outputs.

    For example, `run(circuit, {"s": "1101"})` gives the input `s` four bits, and goes on until the
    last of them has had time to reach the outputs.

    Args:
        circuit: A circuit, or a machine, which is compiled first.
        stimulus: The values of each input, one for each tick. Give a list, an array, `RandomBits`,
            or text such as `"1101"`, `"5,12"`, `"0.5,-1"` or `"random:0.3"`. A DataFrame with a
            column for each input also works. An input is 0 where no value is given.
        ticks: How many ticks to run. The default is the length of the stimulus plus the latency
            or, with `until`, at most a million.
        watch: More signals to record. A `*` in a name matches any text. `n.v` is the potential
            of the `integrate` cell `n`.
        until: Stop when the signal of this name fires. With `"settled"`, stop when nothing can
            change any more. The trace's `stopped` tells whether that happened.
        report: Called during the run with the ticks done so far and the most that there can be.
        **setup: Other ways to give inputs, initial values and the seed. See `Setup`.

    Returns:
        The values of the inputs, the outputs and the watched signals at every tick.

    Raises:
        MpsimError: A name or a value is wrong, nothing says when the run ends, or the trace is too
            large for memory. Use `stream` for such a long run.
    """
    length, pieces = _start(as_circuit(circuit), stimulus, ticks, watch, until, report, setup)
    return join(pieces, 0 if until else length)


def stream(
    circuit: Design,
    stimulus: Values | None = None,
    ticks: int | None = None,
    watch: Iterable[str] = (),
    until: str | None = None,
    *,
    report: Callable[[int, int], None] | None = None,
    **setup: Unpack[Setup],
) -> Iterator[Trace]:
    """Does the same as `run`, but gives the trace in pieces, so a long run needs little memory.

    Args:
        circuit: As for `run`.
        stimulus: As for `run`.
        ticks: As for `run`.
        watch: As for `run`.
        until: As for `run`.
        report: As for `run`.
        **setup: See `Setup`.

    Returns:
        An iterator over the pieces, in the order of their ticks. `write_trace` accepts it.

    Raises:
        MpsimError: A name or a value is wrong, or nothing says when the run ends.
    """
    return _start(as_circuit(circuit), stimulus, ticks, watch, until, report, setup)[1]


def _start(
    circuit: Circuit,
    stimulus: Values | None,
    ticks: int | None,
    watch: Iterable[str],
    until: str | None,
    report: Callable[[int, int], None] | None,
    setup: Setup,
) -> tuple[int, Iterator[Trace]]:
    """Returns the most ticks that the run can have, and its pieces."""
    simulator, given = prepare(circuit, stimulus, setup)
    if ticks is None:
        ticks = _default_ticks(circuit, simulator, given) if until is None else MAX_TICKS
    watched = [*circuit.inputs, *_watched(simulator.netlist, watch)]
    pieces = simulator.stream(given, ticks, watched, until)

    def labelled() -> Iterator[Trace]:
        for piece in pieces:
            shape = circuit.meta.get("shape")
            piece.columns = piece.columns._replace(circuit=circuit.name, picture_shape=shape)
            if report:
                report(simulator.tick, ticks)
            yield piece

    return ticks, labelled()


def check_keywords(setup: Setup) -> None:
    if others := setup.keys() - Setup.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(others)!r}")


def prepare(
    subject: Design | Simulator, stimulus: Values | None, setup: Setup
) -> tuple[Simulator, dict[str, Any]]:
    """Returns a simulator, and all that drives its inputs as one stimulus without text."""
    check_keywords(setup)
    if not isinstance(subject, Simulator):
        subject = _simulator(as_circuit(subject), setup)
    elif fixed := setup.keys() & {"init", "stuck", "seed", "engine"}:
        raise MpsimError(f"a simulator already has its {option(min(fixed))}")
    netlist = subject.netlist
    given = _by_input(netlist, stimulus)
    others = []
    if table := setup.get("inputs"):
        others.append(read_stimulus(Path(table), netlist, setup.get("note", warnings.warn)))
    if (word := setup.get("word")) is not None:
        symbols = _split_word(netlist, composed(word)) if isinstance(word, str) else list(word)
        others.append(word_stimulus(netlist.directory, symbols))
    for other in others:
        if twice := other.keys() & given.keys():
            raise MpsimError(f"the input `{min(twice)}` is driven twice")
        given |= other
    return subject, given


def _simulator(circuit: Circuit, setup: Setup) -> Simulator:
    netlist, titles = lower(circuit), circuit.meta.get("titles")
    init, stuck = setup.get("init"), setup.get("stuck")
    if any(isinstance(values, Mapping) and values for values in (init, stuck)):
        from mpsim.formats.traces.states import parse_states  # it imports readers of many formats

        init, stuck = (
            parse_states(netlist, key, values, titles) if isinstance(values, Mapping) else values
            for key, values in (("init", init), ("stuck", stuck))
        )
    return Simulator(netlist, setup.get("engine", "auto"), setup.get("seed", 0), init, stuck)


def _by_input(netlist: Netlist, stimulus: Values | None) -> dict[str, Any]:
    if frames.is_pandas(stimulus):
        stimulus = frames.stimulus_of(stimulus, netlist, 0, False)
    if not isinstance(stimulus, Mapping | None):
        raise MpsimError("a stimulus maps the names of inputs to their values")
    # An iterator can be read only once, and the default length of a run needs to read it too.
    given = parse_stimulus(netlist, stimulus or {}).items()
    return {name: list(v) if isinstance(v, Iterator) else v for name, v in given}


def _split_word(netlist: Netlist, text: str) -> list[str]:
    """Spaces and commas separate symbols. A symbol that contains a space goes in quotes."""
    symbols = symbol_inputs(netlist.directory)
    words = text.split()
    if '"' in text and not any('"' in symbol for symbol in symbols):
        try:
            words = shlex.split(text)
        except ValueError:
            raise MpsimError(f"{option('word')} has a quote that is never closed") from None
    if text in symbols:
        return [text]
    if any("," in symbol for symbol in symbols):
        return words
    return [part for word in words for part in word.split(",") if part]


def _default_ticks(circuit: Circuit, simulator: Simulator, given: Values) -> int:
    length = Stimulus(simulator.netlist, given, simulator.seed, simulator.stuck).ticks
    if length is None:
        hint = f"give {option('ticks')} or {option('until')}"
        raise MpsimError("nothing says when this run ends", hint=hint)
    # A machine's outputs come `lag` ticks late even if they do not depend on its inputs.
    lag = LAG if circuit.meta.get("lag") == LAG else 0
    return length + max(structure.latency(simulator.netlist), lag)


def _watched(netlist: Netlist, watch: Iterable[str]) -> Iterator[str]:
    """Each text is the name of one signal, or else several names separated by commas."""
    for text in [watch] if isinstance(watch, str) else watch or ():
        is_one = netlist.directory.get(text.removesuffix(POTENTIAL)) is not None
        is_one |= netlist.directory.get(text) is not None
        yield from [text] if is_one else filter(None, map(str.strip, text.split(",")))
