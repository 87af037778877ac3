"""Proves that a signal never fires, or finds a shortest input that fires it."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from mpsim.circuit import structure
from mpsim.circuit.directory import Directory
from mpsim.circuit.names import flat_names
from mpsim.circuit.netlist import Netlist
from mpsim.designs import Design, as_circuit
from mpsim.errors import MpsimError, option
from mpsim.functions.function import Function
from mpsim.machines.canonical import canonical_net
from mpsim.machines.machine import Machine, alphabet_symbols
from mpsim.proofs.equivalence.sides import constrained, stated_lag
from mpsim.proofs.equivalence.verdicts import Proved, Refuted, Undecided, Verdict, streams_text
from mpsim.proofs.logic.encoding import Value, encode_cells, fixed_input, one_of
from mpsim.proofs.logic.gates import FALSE, TRUE, Logic
from mpsim.proofs.logic.sums import WholeSums
from mpsim.proofs.methods.portfolio import check_method, decide
from mpsim.signals.words import flat_inputs, symbol_inputs
from mpsim.simulation.simulator import Simulator


def verify_never(
    circuit: Design,
    signal: str,
    *,
    from_tick: int | Literal["latency"] | None = None,
    alphabet: Sequence[str] | None = None,
    hold: bool = False,
    every_input: bool = False,
    stimulus: Mapping[str, object] | None = None,
    stuck: Mapping[str, object] | None = None,
    timeout: float = 60,
    method: str = "auto",
) -> Verdict:
    """Proves that a signal is never above 0, whatever the inputs are.

    For example, `verify_never(net, "alarm")`. If the circuit is a machine with symbols, or if
    `alphabet` is given, only words count: exactly one symbol input is 1 at each tick.

    Args:
        circuit: The circuit, machine or function to check.
        signal: The name of any signal. For an array, or a name with `*` for any text, none of the
            signals may fire.
        from_tick: Ignore the ticks before this one, or before the circuit's `"latency"`.
        alphabet: The symbols that words are made of. The circuit's other symbols never occur.
        hold: Allow ticks without a symbol in a word.
        every_input: Try every input, even if the circuit is a machine with symbols.
        stimulus: Fixed values for some inputs, tick by tick. After those values, the input is 0.
        stuck: Inputs and cells that keep one value.
        timeout: The number of seconds after which the verdict is `Undecided`.
        method: The proof method, as for `verify`.

    Returns:
        A `Proved`, a `Refuted` with a shortest input that fires the signal, or an `Undecided`.

    Raises:
        MpsimError: There is no such signal, or the circuit has a cell that `verify` refuses.
    """
    check_method(method)
    if not timeout > 0 or (isinstance(from_tick, int) and from_tick < 0):
        raise MpsimError("the timeout must be above 0, and the first tick at least 0")
    if every_input and alphabet is not None:
        raise MpsimError(f"give either {option('every_input')} or {option('alphabet')}")
    deadline = time.monotonic() + timeout
    if isinstance(circuit, Machine):
        net = canonical_net(circuit, hold=hold)
        alphabet = alphabet if every_input or alphabet is not None else circuit.symbols or None
    else:
        net = as_circuit(circuit)
    netlist, fixed = constrained(net, stimulus or {}, stuck or {})
    watched = _watched(netlist, signal)
    start = structure.latency(netlist) if isinstance(from_tick, str) else from_tick
    if isinstance(circuit, Function):  # before its lag, the net of a function may give anything
        start = max(start or 0, stated_lag(net) or 0)

    logic, symbols = Logic(), None if alphabet is None else sorted(alphabet_symbols(alphabet))
    given = {} if symbols is None else _word(logic, netlist.directory, symbols, hold)
    if clash := fixed.keys() & given.keys():
        raise MpsimError(f"`{min(clash)}` is a symbol of the words, so it cannot be fixed")
    given |= {name: fixed_input(logic, values) for name, values in fixed.items()}
    inputs = {n: given[n] if n in given else logic.input() for n in flat_inputs(netlist.directory)}

    common: dict[str, Any] = {"lag": None, "from_tick": start, "never": signal, "alphabet": symbols}
    common |= {"streams": streams_text(bool(symbols), hold), "hold": hold}
    values = {int(netlist.directory.find(name)): Value(x) for name, x in inputs.items()}
    try:
        values, _ = encode_cells(WholeSums(logic), netlist, values, deadline)
    except TimeoutError:
        return Undecided(method=method, depth=0, **common)
    fires = logic.any(values[number].above for number in watched.values())
    has_begun = logic.delayed(TRUE, start or 0)
    found = decide(logic.model([logic.and_(fires, has_begun)]), method, deadline)
    if isinstance(found, int):
        return Undecided(method=method, depth=found, **common)
    if found.inputs is None:
        return Proved(method=found.method, **common)
    columns = logic.model(list(inputs.values())).run(found.inputs.tolist())
    streams = dict(zip(inputs, columns, strict=True))
    firing = _replay(netlist, signal, list(watched), streams, len(found.inputs), start or 0)
    return Refuted(method=found.method, **firing, **common)


def _watched(netlist: Netlist, signal: str) -> dict[str, int]:
    """The name and the number of each single signal that `signal` stands for."""
    directory, watched = netlist.directory, dict[str, int]()
    for name in directory.match(signal):
        found = directory.find(name)
        watched.update(zip(flat_names(name, found.shape), map(int, found.flat), strict=True))
    return watched


def _word(logic: Logic, directory: Directory, symbols: list[str], hold: bool) -> dict[str, int]:
    """A literal for each symbol input, so that one of `symbols` comes at each tick."""
    if not (own := symbol_inputs(directory)):
        hint = "its inputs would be named `s_a`, `s_b` and so on"
        raise MpsimError("the circuit reads no symbols, so it has no alphabet", hint=hint)
    chosen = dict(zip(symbols, one_of(logic, len(symbols) + hold)[hold:], strict=True))
    return {name: chosen.get(symbol, FALSE) for symbol, name in own.items()}


def _replay(
    netlist: Netlist,
    signal: str,
    names: list[str],
    inputs: dict[str, list[int]],
    ticks: int,
    start: int,
) -> dict[str, Any]:
    """The fields of a `Refuted`. The simulator confirms that the signal fires."""
    trace = Simulator(netlist).run(inputs, ticks, [signal])
    for name in names:
        if (values := np.asarray(trace[name], int).tolist())[-1] > 0:
            return {
                "inputs": inputs,
                "output": name,
                "tick": ticks - 1,
                "expected": 0,
                "got": values[-1],
                "expected_so_far": [None if tick < start else 0 for tick in range(ticks)],
                "got_so_far": values,
            }
    raise AssertionError("the simulator does not confirm a counterexample")
