"""Functions with a meaning in plain Python, and a check of a circuit on the simulator."""

from dataclasses import replace

import numpy as np

import mpsim
from mpsim.functions.function import Function
from mpsim.functions.gates import Gates


def function_of(inputs, make):
    """`make` gets the gates and the inputs' literals, and returns the outputs' literals."""
    gates = Gates()
    values = list(make(gates, [gates.input() for _ in range(inputs)]))
    return Function("f", {"x": (inputs,)}, {"y": (len(values),)}, gates, values, [0] * len(values))


def table_function(inputs, columns):
    """Bit k of a column is the output for the input k."""

    def make(gates, x):
        rows = [gates.all(b ^ (~k >> i & 1) for i, b in enumerate(x)) for k in range(2**inputs)]
        return [gates.any(r for k, r in enumerate(rows) if column >> k & 1) for column in columns]

    return function_of(inputs, make)


def answers(circuit, inputs, numbers):
    """The outputs as numbers, when the circuit gets a new number at every tick."""
    lag = circuit.meta["lag"]
    rows = np.array([[number >> k & 1 for k in range(inputs)] for number in numbers])
    trace = mpsim.Simulator(circuit, engine="reference").run({"x": rows}, ticks=len(rows) + lag)
    return [sum(int(bit) << k for k, bit in enumerate(row)) for row in trace["y"][lag:]]


def cells_of(circuit):
    """The number of cells with two or more sources."""
    return int((np.bincount(circuit.fibers().target) > 1).sum())


def ripple(gates, a, b, carry=0):
    """The sum's bits and the last carry, from AND gates alone."""
    bits = []
    for p, q in zip(a, b, strict=True):
        half = gates.xor(p, q)
        bits.append(gates.xor(half, carry))
        carry = gates.or_(gates.and_(p, q), gates.and_(half, carry))
    return [*bits, carry]


def alu(n):
    """The function of `circuits/std/alu.mp`. The inputs are a, b and op; the outputs y, carry and zero."""

    def make(gates, x):
        a, b, op = x[:n], x[n : 2 * n], x[2 * n :]
        first, second = ([(bit, 2**k) for k, bit in enumerate(word)] for word in (a, b))
        results = [
            gates.sum_bits(first + second, n + 1),
            gates.sum_bits(first + [(bit, -weight) for bit, weight in second], n + 1),
            *([*map(join, a, b), 0] for join in (gates.and_, gates.or_, gates.xor)),
        ]
        bits = [0] * (n + 1)
        for code, result in reversed(list(enumerate(results))):
            is_asked = gates.equals(zip(op, (1, 2, 4), strict=True), code)
            bits = [gates.choose(is_asked, *pair) for pair in zip(result, bits, strict=True)]
        return [*bits, gates.any(bits[:n]) ^ 1]

    return function_of(2 * n + 3, make)


def partial_function(inputs, column, free):
    """One output, whose value does not matter in the rows of `free`."""
    both = table_function(inputs, [column, free])
    return replace(both, outputs={"y": (1,)}, values=both.values[:1], dont_cares=both.values[1:])


def multiplier(n):
    """An array multiplier of AND gates, for two numbers of n bits."""

    def make(gates, x):
        done, rest = [], [0] * n
        for bit in x[n:]:
            lowest, *rest = ripple(gates, rest, [gates.and_(bit, other) for other in x[:n]])
            done.append(lowest)
        return done + rest

    return function_of(2 * n, make)


def random_gates(rng, inputs, size):
    """A function, and a Python function that computes the same on whole numbers."""
    steps = []
    for known in range(inputs, inputs + size):
        sources = [
            rng.randrange(max(0, known - rng.choice((6, 20, known))), known) for _ in range(3)
        ]
        steps.append((rng.choice(("and", "or", "xor", "choose", "sum")), sources, rng.randrange(2)))
    shown = rng.sample(range(inputs + size), 3) + list(range(inputs + size - 3, inputs + size))

    def make(gates, x):
        for kind, sources, flip in steps:
            a, b, c = (x[source] for source in sources)
            match kind:
                case "choose":
                    x.append(gates.choose(a ^ flip, b, c))
                case "sum":
                    x.append(gates.at_least([(a ^ flip, 2), (b, -1), (c, 3)], 2))
                case _:
                    x.append(
                        {"and": gates.and_, "or": gates.or_, "xor": gates.xor}[kind](a ^ flip, b)
                    )
        return [x[k] for k in shown]

    def meaning(number):
        x = [number >> k & 1 for k in range(inputs)]
        for kind, sources, flip in steps:
            a, b, c = (x[source] for source in sources)
            a ^= flip
            values = {"and": a & b, "or": a | b, "xor": a ^ b, "choose": b if a else c}
            x.append(values.get(kind, int(2 * a - b + 3 * c >= 2)))
        return sum(x[k] << place for place, k in enumerate(shown))

    return function_of(inputs, make), meaning
