import pytest

import mpsim
from tests.helpers import bits, refusal, symlink

LIBRARY = """
circuit late(k = 1) { input a; output y; cell y, hidden; a -> y delay k }
circuit wire(n = 3) { input a[n]; output y = a }
circuit not { input a; output y; cell y threshold 0; a -| y }
circuit twice(gate = late) { input a; output y = q.y; part p, q = gate; p.a = a; q.a = p.y }
circuit chain(n) {
  input a; output y
  if n == 0 { y = a } else {
    part first = late; part rest = chain(n - 1)
    first.a = a; rest.a = first.y; y = rest.y
  }
}
"""


def top(body):
    return mpsim.parse(f"{LIBRARY}circuit top {{ {body} }}")


def answer(body, ticks=5, **stimulus):
    return mpsim.Simulator(top(body)).run(stimulus, ticks)["y"]


def test_a_join_takes_no_time_and_constants_hold_from_tick_0():
    body = "input a[2]; part p = wire(n = 4); p.a = [0, a[0], a[1], 1]; output y = p.y"
    assert answer(body, 2, a=[1, 2]).tolist() == [[0, 1, 0, 1], [0, 0, 1, 1]]


def test_parts_may_differ():
    body = (
        "input a; part p[3] = [late(k = i + 1) for i in range(3)]; p.a = [a, a, a]; output y = p.y"
    )
    assert answer(body, 4, a="1").tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("gate", "wanted"), [("late", "00100"), ("late(k = 2)", "00001"), ("not", "01100")]
)
def test_a_parameter_can_be_a_circuit(gate, wanted):
    assert (
        bits(answer(f"input a; part p = twice(gate = {gate}); p.a = a; output y = p.y", a="1"))
        == wanted
    )


def test_recursion_to_the_limit():
    body = "input a; part p = chain(n = {}); p.a = a; output y = p.y"
    assert answer(body.format(199), 201, a="1").nonzero()[0].tolist() == [199]
    assert "nested more than 200" in str(refusal(top, body.format(200)))


def test_any_signal_can_be_watched_by_its_flat_name():
    net = top('input a; part p[1][2] = twice; p[0].a = [a, 0]; output y = "p[0][0].y"')
    trace = mpsim.Simulator(net).run({"a": "1"}, 3, watch=["p[0][0].p.y", "p[0][1].q.hidden"])
    assert (bits(trace["p[0][0].p.y"]), bits(trace["y"])) == ("010", "001")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("part p = late", "`p.a` is never joined"),
        ("input a; part p[2] = late; p[0].a = a", "`p[1].a` is never joined"),
        ("input a; part p = late; p.a = a; p.a = 0", "joined twice"),
        ("input a; part p = late; a -> p.a", "join it with `=`"),
        ("input a; part p = late; p.a = a; a -> p.y", "a part's output"),
        ("input a; part p = late; p.a = a; p.y = a", "cannot be joined"),
        ("part p = late; p.a = p.hidden", "not a port"),
        ("part p = late; p.b = 0", "no port of `late` named `b`"),
        ("cell A; part p = late; p.a = 0; p -> A", "is a part"),
        ("cell S sign; part p = late; p.a = S", "`S` is not a bit"),
        ("input r real; part p = twice; p.a = r", "`r` is not a bit"),
        ("part p = wire; p.a = p.y", "in a circle"),
        ("part p = wire; p.a = [0, 1]", "size 2 to a port of size 3"),
        ("part p = lat", "did you mean `late`"),
        ("part p = late(kk = 2)", "did you mean `k`"),
        ("part p = chain", "needs a value"),
        ("part p[2] = [late]", "1 circuits for 2 parts"),
        ("part p = 3", "expected a circuit"),
        ("part p = top", "nested more than 200"),
        ('cell "p.y"; part p = late; p.a = 0', "already declared"),
    ],
)
def test_bad_parts_are_refused(body, cause):
    error = refusal(top, body)
    assert cause in str(error)
    assert error.place.line


def test_top_and_parameters():
    assert mpsim.latency(mpsim.parse(LIBRARY, {"k": 7}, top="late")) == 7
    assert mpsim.latency(mpsim.parse(LIBRARY, {"gate": "late(k = 4)"}, top="twice")) == 8
    assert "did you mean `late`" in str(refusal(mpsim.parse, LIBRARY, top="lat"))
    assert "no parameter" in str(refusal(mpsim.parse, LIBRARY, {"m": 1}))
    assert "defines no circuit" in str(refusal(mpsim.parse, "# nothing"))


def test_imports(write):
    write("lib/deep.mp", "circuit deep { cell D }")
    write("lib/a.mp", 'import "deep.mp"\ncircuit a { part d = deep }\ncircuit same { cell Far }')
    write("b.mp", "circuit a { cell B }")

    def load(text):
        return list(mpsim.load(write("top.mp", text)).graph)

    assert load(
        'import "lib/a.mp"\ncircuit same { cell Near }\ncircuit t { part p = a; part q = same }'
    ) == ["p.d.D", "q.Near"]
    assert load(
        'import "lib/a.mp" as x; import "b.mp"\ncircuit t { part p = a; part q = x.same }'
    ) == ["p.B", "q.Far"]
    assert "`deep`" in str(refusal(load, 'import "lib/a.mp"\ncircuit t { part p = deep }'))
    assert "both" in str(
        refusal(load, 'import "lib/a.mp"; import "b.mp"\ncircuit t { part p = a }')
    )
    write("b.mp", 'import "top.mp"')
    assert "top.mp -> b.mp -> top.mp" in str(refusal(load, 'import "b.mp"'))


@pytest.mark.parametrize(
    "name", ["../out.mp", "{folder}/out.mp", "link.mp", "up/out.mp", "std/../../out.mp"]
)
def test_a_circuit_reads_nothing_outside_its_folder(write, folder, name):
    write("out.mp", "circuit out { cell A }")
    path = write(
        "in/top.mp", f'import "{name.format(folder=folder)}"\ncircuit t {{ part p = out }}'
    )
    symlink(folder / "in/link.mp", folder / "out.mp")
    symlink(folder / "in/up", folder)
    assert "outside" in str(refusal(mpsim.load, path))
    if not name.startswith("std"):
        assert list(mpsim.load(path, include=[folder]).graph) == ["p.A"]


def test_only_regular_files_are_read(write, folder):
    (folder / "w.npy").mkdir()
    assert "not a regular file" in str(refusal(mpsim.parse, 'circuit c { cell m[2] init "w.npy" }'))
