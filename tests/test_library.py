"""The circuits of `std/`, proved against specifications or tested against arithmetic."""

from itertools import product

import numpy as np
import pytest

import mpsim
from tests.helpers import EXAMPLES, circuit
from tests.proofs.test_methods import as_machine


def part(file, top, **params):
    return mpsim.load(EXAMPLES[f"std/{file}.mp"], params, top=top)


def number(bits):
    return sum(bit << k for k, bit in enumerate(bits))


def spelt(value, width):
    return [value >> k & 1 for k in range(width)]


def specification(net, rule, start=0):
    """The machine of `rule(state, input bits) -> (state, output bits)`, on the net's own ports."""
    shapes = {
        name: "".join(f"[{n}]" for n in found.shape)
        for name in [*net.inputs, *net.directory.outputs.names]
        for found in [net.directory.find(name)]
    }
    lines = [
        f"{'input' if name in net.inputs else 'output'} {name}{size}"
        for name, size in shapes.items()
    ]
    states, width = [start], net.directory.signals.count - net.cell_count
    for state in states:
        for bits in product((0, 1), repeat=width):
            target, outputs = rule(state, list(bits))
            states += [target] * (target not in states)
            emits = ", ".join(name for name, bit in zip(net.outputs, outputs, strict=True) if bit)
            lines.append(
                f"{state} -> {target} on {''.join(map(str, bits))}" + f" emit {emits}" * bool(emits)
            )
    return as_machine("\n".join(["fsm spec {", f"start {start}", *lines, "}"]))


def compare(x, n):
    a, b = number(x[:n]), number(x[n:])
    return [a < b, a == b, a > b]


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize(
    ("file", "top", "rule"),
    [
        ("gates", "and_gate", lambda n, q, x: (0, [all(x)])),
        ("gates", "or_gate", lambda n, q, x: (0, [any(x)])),
        ("gates", "nand_gate", lambda n, q, x: (0, [not all(x)])),
        ("gates", "nor_gate", lambda n, q, x: (0, [not any(x)])),
        ("majority", "majority", lambda n, q, x: (0, [2 * sum(x) > n])),
        ("parity", "parity", lambda n, q, x: (0, [sum(x) % 2])),
        ("decoder", "decoder", lambda n, q, x: (0, spelt(x[n] << number(x[:n]), 2**n))),
        ("multiplexer", "multiplexer", lambda n, q, x: (0, [x[number(x[2**n :])]])),
        ("comparator", "comparator", lambda n, q, x: (0, compare(x, n))),
        ("adders", "adder", lambda n, q, x: (0, spelt(number(x[:n]) + number(x[n:]), n + 1))),
        (
            "adders",
            "ripple_adder",
            lambda n, q, x: (0, spelt(number(x[:n]) + number(x[n:]), n + 1)),
        ),
        ("register", "register", lambda n, q, x: (q := number(x[:n]) if x[n] else q, spelt(q, n))),
        (
            "shift_register",
            "shift_register",
            lambda n, q, x: (q := (2 * q + x[0]) % 2**n if x[1] else q, spelt(q, n)),
        ),
        (
            "counter",
            "counter",
            lambda n, q, x: (q := 0 if x[1] else (q + x[0]) % 2**n, spelt(q, n)),
        ),
    ],
)
def test_parts_with_a_size(file, top, rule, n):
    net = part(file, top, n=n)
    verdict = mpsim.verify(net, specification(net, lambda q, x: rule(n, q, x)))
    lag = n + 1 if top == "ripple_adder" else 1 if file in ("gates", "majority", "decoder") else 2
    assert (type(verdict), verdict.lag) == (mpsim.Proved, lag)


@pytest.mark.parametrize(
    ("file", "top", "rule"),
    [
        ("gates", "delay", lambda q, x: (0, x)),
        ("gates", "not_gate", lambda q, x: (0, [not x[0]])),
        ("gates", "xor_gate", lambda q, x: (0, [x[0] != x[1]])),
        ("latch", "latch", lambda q, x: (q := 0 if x[1] else q | x[0], [q])),
        ("adders", "serial_adder", lambda q, x: ((q + sum(x)) // 2, [(q + sum(x)) % 2])),
    ],
)
def test_other_parts(file, top, rule):
    net = part(file, top)
    assert isinstance(mpsim.verify(net, specification(net, rule)), mpsim.Proved)


def test_life_on_a_random_board():
    board = np.random.default_rng(0).integers(2, size=(9, 12))
    simulator = mpsim.Simulator(part("life", "life", rows=9, columns=12), init={"enough": board})
    for shown in simulator.run(ticks=30)["board"][1:]:
        assert np.array_equal(shown, board)
        around = (
            sum(np.roll(board, shift, (0, 1)) for shift in product((-1, 0, 1), repeat=2)) - board
        )
        board = ((around == 3) | (board == 1) & (around == 2)).astype(int)


@pytest.mark.parametrize(("states", "steps", "ones"), [(3, 14, 6), (4, 107, 13)])
def test_the_busy_beavers(states, steps, ones):
    trace = mpsim.Simulator(part("turing", "busy_beaver", states=states)).run(until="settled")
    assert (trace["halted"][-1], trace["step"].sum(), trace["tape"][-1].sum()) == (1, steps, ones)


def test_the_library_is_imported_from_anywhere(folder):
    text = 'import "std/parity.mp"\ncircuit c { input a[2]; part p = parity(n = 2); p.a = a; output y = p.y }'
    xor = circuit(
        "input a[2]; output y; cell b threshold 2; cell y; a -> b; a -> y delay 2; b -| y"
    )
    assert isinstance(mpsim.verify(mpsim.parse(text), xor), mpsim.Proved)
