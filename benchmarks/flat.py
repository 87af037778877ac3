"""Long source files without loops, such as another program would write. Each net is random."""

from collections.abc import Callable, Iterator
from random import Random


def cells(lines: int, rng: Random) -> Iterator[str]:
    """Each cell has a name of its own, and three fibers on average."""
    count = lines // 4
    yield "circuit flat { input x; output n1; x -> n0"
    for k in range(count):
        yield f"cell n{k} threshold {rng.randint(1, 3)}"
    for _ in range(lines - count):
        weight = rng.choice([-2, -1, 1, 2, 3])
        yield f"n{rng.randrange(count)} -> n{rng.randrange(count)} weight {weight}"


def array(lines: int, rng: Random) -> Iterator[str]:
    """Fibers between the elements of one array, with decimal weights and with delays."""
    count = lines // 4
    yield f"circuit flat {{ input x; output y = n[1]; cell n[{count}]; x -> n[0]"
    for _ in range(lines):
        settings = f"weight {rng.uniform(-1, 1):.6f} delay {rng.randint(1, 4)}"
        yield f"n[{rng.randrange(count)}] -> n[{rng.randrange(count)}] {settings}"


def parts(lines: int, rng: Random) -> Iterator[str]:
    """A netlist of gates, each of which is a part."""
    count = lines // 3
    yield "circuit gate { input a, b; output y; cell y threshold 2; a, b -> y }"
    yield "circuit flat { input x; output y = p1.y"
    for k in range(count):
        yield from (f"part p{k} = gate", f"p{k}.a = x", f"p{k}.b = p{rng.randrange(count)}.y")


def machine(lines: int, rng: Random) -> Iterator[str]:
    """A deterministic machine with two symbols."""
    yield "fsm flat { symbols a, b; start q0; accept q1"
    for k in range(lines // 2 * 2):
        yield f"q{k // 2} -> q{rng.randrange(lines // 2)} on {'ab'[k % 2]}"


SORTS: dict[str, Callable[[int, Random], Iterator[str]]] = {
    sort.__name__: sort for sort in (cells, array, parts, machine)
}


def source(sort: str, lines: int) -> str:
    return "\n  ".join(SORTS[sort](lines, Random(0))) + "\n}\n"
