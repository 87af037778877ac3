"""A word as a stimulus: at each tick one symbol on the `s_X` inputs, or one bit pattern."""

from collections.abc import Sequence

import numpy as np

from mpsim.circuit.directory import Directory
from mpsim.circuit.exact import Array
from mpsim.circuit.names import flat_names
from mpsim.errors import MpsimError, counted, unknown
from mpsim.support.unicode import composed


def flat_inputs(directory: Directory) -> list[str]:
    shapes = directory.signals.entries
    return [flat for name in directory.inputs for flat in flat_names(name, shapes[name][1])]


def symbol_inputs(directory: Directory) -> dict[str, str]:
    """For each symbol, its input."""
    inputs = [name for name in flat_inputs(directory) if name.startswith("s_")]
    found = {}
    for name in inputs:
        # The compiler adds `_` to a name that an output has taken.
        symbol = name
        while symbol.endswith("_") and symbol[:-1] in directory.outputs.names:
            symbol = symbol[:-1]
        found[name[2:] if symbol in inputs else symbol[2:]] = name
    return found


def word_stimulus(directory: Directory, words: Sequence[str]) -> dict[str, Array]:
    if symbols := symbol_inputs(directory):
        normalized = composed(words) if isinstance(words, str) else list(map(composed, words))
        return _from_symbols(symbols, normalized)
    wires = flat_inputs(directory)
    if not wires:
        raise MpsimError("this circuit has no inputs for a word to drive")
    for word in words:
        if word.strip("01") or (len(wires) > 1 and len(word) != len(wires)):
            hint = f"each tick takes {counted(len(wires), 'bit')}, with spaces between ticks"
            raise MpsimError(f"`{word}` is not a bit pattern for this circuit", hint=hint)
    bits = np.frombuffer("".join(words).encode(), np.int8).reshape(-1, len(wires)) - ord("0")
    return dict(zip(wires, bits.T, strict=True))


def _from_symbols(symbols: dict[str, str], words: Sequence[str]) -> dict[str, Array]:
    row = {symbol: k for k, symbol in enumerate(symbols)}
    if all(len(symbol) == 1 for symbol in symbols):
        words = "".join(words)
    for word in words:
        if word not in row:
            raise unknown("symbol", word, symbols)
    codes = np.fromiter((row[word] for word in words), np.int32, len(words))
    return {name: codes == row[symbol] for symbol, name in symbols.items()}
