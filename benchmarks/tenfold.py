"""Time and memory of each reader and analysis at a size, and at ten times that.

Arguments pick cases by name.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import sparse

from benchmarks.measure import Measure, succeeding
from tests.oversized import Case, prepare

rng = np.random.default_rng(0)


def each(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(k) + "\n" for k in range(count))


def job(command: str, **files: object) -> Case:
    return Case("", command, {name.replace("_", "."): file for name, file in files.items()})


def circuit(body: str, command: str = "check c.mp", **files: object) -> Case:
    stage = "circuit stage { input a; output y; cell y; a -> y }\n"
    return job(command, c_mp=f"{stage}circuit c {{\n{body}\n}}", **files)


def chain(n: int) -> str:
    links = f"for i in range(1, {n}) {{ m[i - 1] -> m[i] }}"
    return f"input a; output y = m[{n - 1}]; cell m[{n}]; a -> m[0]; {links}"


def written_out(n: int) -> str:
    return "input c0; output y = c1\n" + each(n, lambda k: f"cell c{k + 1}; c{k} -> c{k + 1}")


def ring(n: int) -> str:
    moves = f"for i in range({n}) {{ q[i] -> q[(i + 1) % {n}] on a; q[i] -> q[i] on b }}"
    return f"fsm m {{ symbols a, b; start q[0]; accept q[0]; {moves} }}"


def jflap(n: int) -> str:
    states = each(n, lambda k: f'<state id="{k}">{"" if k else "<initial/><final/>"}</state>')
    move = "<transition><from>{}</from><to>{}</to><read>a</read></transition>"
    moves = each(n, lambda k: move.format(k, (k + 1) % n))
    return f"<structure><type>fa</type><automaton>{states}{moves}</automaton></structure>"


def node_link(n: int) -> str:
    nodes = [{"id": f"c{k}", "threshold": 1, "init": 1} for k in range(n)]
    edges = [{"source": f"c{k}", "target": f"c{(k + 1) % n}", "weight": 1} for k in range(n)]
    return json.dumps({"nodes": nodes, "edges": edges})


def kiss2(n: int, row: Callable[[int], str]) -> Case:
    return job("check m.kiss2", m_kiss2=".i 20\n.o 1\n" + each(n, row))


def images(n: int) -> Case:
    def image(path: Path) -> None:
        Image.fromarray(rng.random((32, 32)) < 0.5).save(path)

    return Case(
        "", "train hamming d -o net.mp --first 999999", {f"d/{k}.png": image for k in range(n)}
    )


def table(shape: tuple[int, int]) -> Callable[[Path], None]:
    return lambda path: np.savetxt(path, rng.random(shape), "%.6f", ",")


def idx(n: int) -> Case:
    def header(*shape: int) -> bytes:
        return bytes([0, 0, 8, len(shape)]) + np.array(shape, ">u4").tobytes()

    files = {
        "images-idx3-ubyte": header(n, 8, 8) + rng.bytes(64 * n),
        "labels-idx1-ubyte": header(n) + bytes([0, 1]) * (n // 2),
    }
    return Case("", "train correlation images-idx3-ubyte -o net.mp", files)


def matrix(name: str, n: int, write: Callable[[Path], None]) -> Case:
    body = f'input x[100]; output m; cell m[{n}]; x -> m weights "{name}"'
    return circuit(body, **{name: write})


CASES: dict[str, tuple[int, Callable[[int], Case]]] = {
    "statements": (10_000, lambda n: circuit(written_out(n))),
    "loop passes": (50_000, lambda n: circuit(chain(n))),
    "parts": (
        10_000,
        lambda n: circuit(f"input a[{n}]; output y = p.y; part p[{n}] = stage; p.a = a"),
    ),
    "outputs that show one another": (
        2_000,
        lambda n: circuit(
            f"cell y{n}\n" + each(n, lambda k: f"output y{k} = y{k + 1 if k % 9 else n}")
        ),
    ),
    "ports around loops": (
        10_000,
        lambda n: circuit(f"input x[{n}]; output m; cell m[{n}]; x, m -> m each"),
    ),
    "tests": (
        200,
        lambda n: circuit(
            chain(2) + f"\nfor k in range({n}) {{ test {{ a: 1; y: 001 }} }}", "test c.mp"
        ),
    ),
    "states": (2_000, lambda n: job("check m.mp", m_mp=ring(n))),
    "JFLAP states": (5_000, lambda n: job("check m.jff", m_jff=jflap(n))),
    "DOT edges": (
        5_000,
        lambda n: job(
            "check m.dot --start 0",
            m_dot="digraph {" + each(n, lambda k: f'{k} -> {(k + 1) % n} [label="a/b"]') + "}",
        ),
    ),
    "KISS2 rows": (2_000, lambda n: kiss2(n, lambda k: f"{k:020b} s{k} s{(k + 1) % n} 1")),
    "KISS2 rows of one state": (2_000, lambda n: kiss2(n, lambda k: f"{k:020b} a b 1")),
    "KISS2 rows that repeat": (1_000, lambda n: kiss2(n, lambda k: f"{0:020b} a b 1")),
    "JSON nodes": (20_000, lambda n: job("check c.json", c_json=node_link(n))),
    "regex symbols": (5_000, lambda n: job(f"compile --regex (ab|c){{{n // 3}}}")),
    "stimulus rows": (
        500_000,
        lambda n: circuit(
            chain(2), "run c.mp --inputs a.csv -o t.csv", a_csv="a\n" + "1\n0\n" * (n // 2)
        ),
    ),
    "table rows": (2_000, lambda n: matrix("w.csv", n, table((n, 100)))),
    "npy rows": (10_000, lambda n: matrix("w.npy", n, lambda p: np.save(p, rng.random((n, 100))))),
    "npz rows": (
        100_000,
        lambda n: matrix("w.npz", n, lambda p: sparse.save_npz(p, sparse.random(n, 100, 0.05))),
    ),
    "images": (20, images),
    "IDX images": (10_000, idx),
    "text art rows": (
        1_000,
        lambda n: job("train hamming a.txt -o net.mp", a_txt=("#." * 50 + "\n") * n),
    ),
    "convert to source": (5_000, lambda n: circuit(written_out(n), "convert c.mp flat.mp")),
    "convert to JSON": (20_000, lambda n: circuit(chain(n), "convert c.mp c.json")),
    "convert to Verilog": (10_000, lambda n: circuit(chain(n), "convert c.mp c.v")),
    "draw as DOT": (2_000, lambda n: circuit(written_out(n), "draw c.mp -o c.dot")),
    "VCD signals": (
        2_000,
        lambda n: circuit(chain(n).replace("y =", "m, y ="), "run c.mp -i a=1 --ticks 99 -o t.vcd"),
    ),
    "minimize": (2_000, lambda n: job("compile m.mp --minimize", m_mp=ring(n))),
    "verify": (100, lambda n: job("verify m.mp m.mp", m_mp=ring(n))),
    "extract": (100, lambda n: job("extract m.mp --symbols", m_mp=ring(n))),
    "table": (
        100,
        lambda n: circuit(
            f"input x[10]; output m; cell m[{n}]; x -> m all", "table c.mp --format csv"
        ),
    ),
    "attractors sampled": (
        2_000,
        lambda n: circuit("cell m[30]; m -> m each", f"attractors c.mp --sample {n}"),
    ),
    "why": (500, lambda n: circuit(chain(n), f"why c.mp y {n} -i a=1 --all")),
}


def measured(case: Case, repeats: int) -> Measure:
    with tempfile.TemporaryDirectory() as folder:
        prepare(case, folder)
        return min(succeeding(*case.command.split(), folder=folder) for _ in range(repeats))


print(
    "| what grows | size | time | at ten times | memory | at ten times |\n|---|---|---|---|---|---|"
)
for name, (size, build) in CASES.items():
    if any(word in name for word in sys.argv[1:] or [""]):
        # The better of two runs is the one that found numba's cache filled.
        small, large = (measured(build(n), repeats=2) for n in (size, 10 * size))
        print(
            f"| {name} | {size:,} | {small.seconds:.1f} s | {large.seconds / small.seconds:.1f} x "
            f"| {small.mebibytes:,} MiB | {large.mebibytes / small.mebibytes:.1f} x |",
            flush=True,
        )
