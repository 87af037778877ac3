"""The circuits of `std/`, proved against specifications or tested against arithmetic."""

from functools import partial
from itertools import islice, product
from math import prod

import numpy as np
import pytest

import mpsim
from mpsim.loading import parse_design
from tests.helpers import EXAMPLES, circuit


def part(file, top, **params):
    return mpsim.load(EXAMPLES[f"std/{file}.mp"], params, top=top)


def number(bits):
    return sum(bit << k for k, bit in enumerate(bits))


def word(row):
    return number(np.ravel(row).tolist())


def spelt(value, width):
    return [value >> k & 1 for k in range(width)]


def ports(net):
    """The declarations of the net's inputs and outputs."""
    return [
        f"{'input' if name in net.inputs else 'output'} {name}"
        + "".join(f"[{n}]" for n in net.directory.find(name).shape)
        for name in [*net.inputs, *net.directory.outputs.names]
    ]


def specification(net, rule, start=0):
    """The machine of `rule(state, input bits) -> (state, output bits)`, on the net's own ports."""
    lines = ports(net)
    states, width = [start], net.directory.signals.count - net.cell_count
    for state in states:
        for bits in product((0, 1), repeat=width):
            target, outputs = rule(state, list(bits))
            states += [target] * (target not in states)
            emits = ", ".join(name for name, bit in zip(net.outputs, outputs, strict=True) if bit)
            lines.append(
                f"{state} -> {target} on {''.join(map(str, bits))}" + f" emit {emits}" * bool(emits)
            )
    return parse_design("\n".join(["fsm spec {", f"start {start}", *lines, "}"]))


def assert_computes(net, rules, lag, **constants):
    """Proves the net against `logic` with its ports. Until the first answer, it must be silent."""
    lines = [*ports(net), *(f"let {name} = {value}" for name, value in constants.items()), rules]
    spec = parse_design("\n".join([f"logic spec lag {lag} {{", *lines, "}"]))
    verdict = mpsim.verify(net, spec)
    assert (type(verdict), verdict.lag, verdict.from_tick) == (mpsim.Proved, lag, lag)
    if lag:
        assert mpsim.check(net).quickest_path == lag
        trace = mpsim.Simulator(net).run(ticks=lag)
        assert not any(trace[name].any() for name in net.directory.outputs.names)


ALU = """let r = [a + b, a - b, a & b, a | b, a ^ b, 0, 0, 0][op]
y = r; carry = not 0 <= r < 2**n; zero = r % 2**n == 0"""
FUNCTIONS = [
    ("gates", "and_gate", 1, "y = sum(a) == n"),
    ("gates", "or_gate", 1, "y = a != 0"),
    ("gates", "nand_gate", 1, "y = sum(a) < n"),
    ("gates", "nor_gate", 1, "y = a == 0"),
    ("majority", "majority", 1, "y = 2 * sum(a) > n"),
    ("parity", "parity", 2, "y = sum(a) % 2"),
    ("decoder", "decoder", 1, "y = enable << address"),
    ("multiplexer", "multiplexer", 2, "y = data[select]"),
    ("comparator", "comparator", 2, "less = a < b; equal = a == b; greater = a > b"),
    ("adders", "adder", 2, "sum = a + b"),
    ("adders", "ripple_adder", None, "sum = a + b"),
    ("adders", "adder_with_carry", 2, "sum = a + b + c"),
    ("adders", "adder_subtractor", 2, "sum = a - b if subtract else a + b"),
    ("words", "word_delay", 1, "y = a"),
    ("words", "word_not", 1, "y = ~a"),
    ("words", "word_and", 1, "y = a & b"),
    ("words", "word_or", 1, "y = a | b"),
    ("words", "word_xor", 2, "y = a ^ b"),
    ("alu", "alu", 4, ALU),
]


@pytest.mark.parametrize("n", [1, 2, 3, 6])
@pytest.mark.parametrize(("file", "top", "lag", "rules"), FUNCTIONS, ids=[f[1] for f in FUNCTIONS])
def test_parts_without_memory(file, top, lag, rules, n):
    assert_computes(part(file, top, n=n), rules, lag or n + 1, n=n)


@pytest.mark.parametrize(
    ("top", "lag", "rule"),
    [("delay", 1, "a"), ("not_gate", 1, "~a"), ("xor_gate", 2, "a[0] ^ a[1]")],
)
def test_simple_gates(top, lag, rule):
    assert_computes(part("gates", top), f"y = {rule}", lag)


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize(
    ("file", "top", "rule"),
    [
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
def test_parts_with_memory_and_a_size(file, top, rule, n):
    net = part(file, top, n=n)
    verdict = mpsim.verify(net, specification(net, lambda q, x: rule(n, q, x)))
    assert (type(verdict), verdict.lag) == (mpsim.Proved, 2)


@pytest.mark.parametrize(
    ("file", "top", "rule"),
    [
        ("latch", "latch", lambda q, x: (q := 0 if x[1] else q | x[0], [q])),
        ("adders", "serial_adder", lambda q, x: ((q + sum(x)) // 2, [(q + sum(x)) % 2])),
    ],
)
def test_other_parts(file, top, rule):
    net = part(file, top)
    assert isinstance(mpsim.verify(net, specification(net, rule)), mpsim.Proved)


def assert_proved(net, rule, lag):
    """`rule(state, **inputs) -> (state, outputs)`, with each port as a whole number."""
    widths = {
        name: prod(net.directory.find(name).shape)
        for name in [*net.inputs, *net.directory.outputs.names]
    }

    def on_bits(state, bits):
        rest = iter(bits)
        inputs = {name: number(islice(rest, widths[name])) for name in net.inputs}
        state, outputs = rule(state, **inputs)
        named = zip(net.directory.outputs.names, outputs, strict=True)
        return state, [bit for name, value in named for bit in spelt(value, widths[name])]

    verdict = mpsim.verify(net, specification(net, on_bits))
    assert (type(verdict), verdict.lag) == (mpsim.Proved, lag)


def alu(n, a, b, op):
    """y, carry and zero."""
    exact = [a + b, a - b, a & b, a | b, a ^ b, 0, 0, 0][op]
    return [exact % 2**n, not 0 <= exact < 2**n, exact % 2**n == 0]


def register_with_reset(n, q, d, load, reset):
    return (q := 0 if reset else d if load else q), [q]


def program_counter(n, q, d, load, pulse, reset):
    return (q := 0 if reset else d if load else (q + pulse) % 2**n), [q]


REGISTERS = [
    ("register", "register_with_reset", 2, register_with_reset),
    ("counter", "program_counter", 2, program_counter),
]
WORD_PARTS = [
    ("adders", "adder_with_carry", 2, lambda n, q, a, b, c: (0, [a + b + c])),
    (
        "adders",
        "adder_subtractor",
        2,
        lambda n, q, a, b, subtract: (0, [(a - b if subtract else a + b) % 2 ** (n + 1)]),
    ),
    ("words", "word_delay", 1, lambda n, q, a: (0, [a])),
    ("words", "word_not", 1, lambda n, q, a: (0, [2**n - 1 - a])),
    ("words", "word_and", 1, lambda n, q, a, b: (0, [a & b])),
    ("words", "word_or", 1, lambda n, q, a, b: (0, [a | b])),
    ("words", "word_xor", 2, lambda n, q, a, b: (0, [a ^ b])),
    ("alu", "alu", 4, lambda n, q, a, b, op: (0, alu(n, a, b, op))),
    *REGISTERS,
]


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize(("file", "top", "lag", "rule"), REGISTERS, ids=[p[1] for p in REGISTERS])
def test_registers(file, top, lag, rule, n):
    assert_proved(part(file, top, n=n), partial(rule, n), lag)


@pytest.mark.parametrize(("file", "top", "lag", "rule"), WORD_PARTS, ids=[p[1] for p in WORD_PARTS])
def test_words_wider_than_a_machine_word(file, top, lag, rule):
    net, rng, state = part(file, top, n=70), np.random.default_rng(0), 0
    stimulus = {
        name: rng.integers(2, size=(60, *net.directory.find(name).shape)) for name in net.inputs
    }
    trace = mpsim.Simulator(net).run(stimulus, 60 + lag)
    for t in range(60):
        state, expected = rule(70, state, **{k: word(rows[t]) for k, rows in stimulus.items()})
        assert [word(trace[name][t + lag]) for name in net.directory.outputs.names] == expected


@pytest.mark.parametrize(("n", "words"), [(2, 1), (3, 2), (2, 3), (1, 4), (1, 5)])
def test_the_word_multiplexer(n, words):
    net = part("words", "word_multiplexer", n=n, words=words)
    assert_computes(net, "y = data >> n * select", 2, n=n)


@pytest.mark.parametrize(("n", "words"), [(3, 1), (2, 2), (1, 3), (1, 4)])
def test_the_ram(n, words):
    def rule(state, address, d, write):
        """The state has the words as its digits."""
        old = (state >> n * address) % 2**n
        return state + ((d - old) << n * address) * (write and address < words), [old]

    assert_proved(part("ram", "ram", n=n, words=words), rule, 3)


@pytest.mark.parametrize(
    "contents", [[5], [0, 1], [7, 0, -1, 8, 13], [k * k // 3 for k in range(64)]]
)
def test_the_rom(contents):
    net = part("rom", "rom", contents=contents, n=3)
    assert_computes(net, "data = words[address] if address < len(words) else 0", 2, words=contents)


def test_a_rom_of_zeros_is_silent():
    assert_computes(part("rom", "rom", contents=[0, 0]), "data = 0", 0)


@pytest.mark.parametrize(("k", "first"), [(1, 0), (4, 0), (4, 1), (3, 7)])
def test_the_clock(k, first):
    # A machine needs an input.
    net = mpsim.parse(
        f'import "std/clock.mp"\ncircuit c {{ input x; part p = clock({k}, {first}); output y = p.pulse }}'
    )
    assert_proved(net, lambda t, x: (t + 1 if t + 1 < first + k else first, [t == first]), 0)


def test_the_accumulator_on_random_orders():
    rng, ticks = np.random.default_rng(0), 2000
    b, op, go = (rng.integers(2, size=(ticks, *shape)) for shape in [(4,), (3,), ()])
    net = mpsim.load(EXAMPLES["basics/accumulator.mp"])
    trace = mpsim.Simulator(net).run({"b": b, "op": op, "go": go}, ticks)
    expected = [[0, 0, 0]] * 6
    for t in range(ticks):
        assert [word(trace[name][t]) for name in ("total", "carry", "zero")] == expected[t]
        expected.append(alu(4, expected[t][0], word(b[t]), word(op[t])) if go[t] else expected[-1])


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
