"""A verdict is about the question that the teacher meant."""

import csv
import json
import shlex
from itertools import product

import pytest
from hypothesis import event, given
from hypothesis import strategies as st

import mpsim
from mpsim.loading import parse_design

HEAD = "circuit n { input s_x, s_y; output accept; "
PARITY = (
    HEAD
    + "cell go init 1; cell E, O threshold 2; cell accept; s_x, s_y, go, E -> O; s_x, s_y, O -> E; "
)
EVEN, ODD = PARITY + "go, E -> accept }", PARITY + "O -> accept }"
EARLY_ODD = PARITY.replace("output accept", "output accept = O").replace("cell accept;", "") + "}"
EVEN_SPEC = "fsm even { symbols x, y; start e; accept e; e -> o else; o -> e else }"
LAST = HEAD + "cell accept; s_x -> accept }"
SECOND_LAST = HEAD + "cell accept; s_x -> accept delay 2 }"
GATED = HEAD + "cell accept threshold 2; s_x -> accept delay 2; s_x, s_y -> accept }"
SECOND_LAST_REGEX = "[xy]*x[xy]"


@pytest.fixture
def verify(cli, write):
    """Runs `verify` on texts; a word that is not a definition is passed on as it is."""

    def run(*words):
        files = [write(f"f{k}.mp", w).name if "{" in str(w) else w for k, w in enumerate(words)]
        return cli("verify", *files)

    return run


def results(outcome):
    return {
        row["file"].split("/")[-1]: row["result"]
        for row in csv.DictReader(outcome.out.splitlines())
    }


def test_a_lag_counts_only_if_the_answer_also_comes_after_the_word_ends(verify):
    assert verify(EVEN, EVEN_SPEC).code == 0
    for odd in (ODD, ODD.replace("{", "{ meta lag = 3;", 1), EARLY_ODD):
        wrong = verify(odd, EVEN_SPEC)
        assert (wrong.code, "rejects the empty word" in wrong.out) == (1, True)
    not_empty = HEAD + "cell accept; s_x, s_y -> accept }"
    assert [verify(not_empty, "--regex", text).code for text in ("[xy]+", "[xy]*")] == [0, 1]


def test_a_stated_lag_is_about_endless_streams_and_says_so(verify):
    late = verify(ODD, EVEN_SPEC, "--lag", 3)
    assert (late.code, "the empty word alone gets a wrong answer" in late.out) == (0, True)
    assert "alone" not in verify(EVEN, EVEN_SPEC, "--lag", 2).out


def test_an_acceptor_at_an_unusual_lag_is_ambiguous(verify):
    asked = "--regex", SECOND_LAST_REGEX
    unclear = verify(LAST, *asked)
    assert (unclear.code, "--lag 0" in unclear.err) == (2, True)
    assert verify(LAST, *asked, "--lag", 0).code == 0
    slow = HEAD + "cell accept; s_x -> accept delay 5 }"
    assert "--lag 4" in verify(slow, *asked).err
    assert verify(slow.replace("{", "{ meta lag = 4;", 1), *asked).code == 0
    with pytest.raises(mpsim.MpsimError, match="`lag=0`"):
        mpsim.verify(mpsim.parse(LAST), mpsim.regex_machine(SECOND_LAST_REGEX))


def test_a_hand_in_does_not_choose_the_alphabet(verify, write):
    lazy = "circuit n { input s_x; output accept; cell accept; s_x, accept -> accept }"
    for text in (".*x", "[^x]*x+"):
        unclear = verify(lazy, "--regex", text)
        assert (unclear.code, "--alphabet" in unclear.err) == (2, True)
    wrong = verify(lazy, "--regex", ".*x", "--alphabet", "xy", "--format", "json")
    assert (wrong.code, json.loads(wrong.out)["alphabet"]) == (1, ["x", "y"])
    assert "alphabet `x`, `y`" in verify(LAST, "--regex", ".*x").out

    write("class/lazy.mp", lazy), write("class/right.mp", LAST), write("class/dot.regex", ".*x")
    marking = "class", write("spec.regex", ".*x").name, "--format", "csv"
    assert results(verify(*marking)) == {
        "lazy.mp": "refuted",
        "right.mp": "proved",
        "dot.regex": "proved",
    }
    write("class/more.mp", LAST.replace("s_y", "s_y, s_z"))
    assert "--alphabet" in verify(*marking).err
    marks = results(verify(*marking, "--alphabet", "x,y"))
    assert marks == {
        "lazy.mp": "refuted",
        "right.mp": "proved",
        "dot.regex": "proved",
        "more.mp": "proved",
    }


def test_an_alphabet_holds_for_machines_too(verify):
    only_x = "fsm m { symbols x; start p; accept q; p, q -> q on x }"
    lazy = "circuit n { input s_x; output accept; cell accept; s_x -> accept }"
    assert [verify(lazy, only_x, *more).code for more in ((), ("--alphabet", "xy"))] == [0, 1]
    assert "`y`" in verify(EVEN, EVEN_SPEC, "--alphabet", "xz").err


def test_another_symbol_is_not_taken_for_the_missing_one(verify, write):
    write("other.regex", "[xz]*x[xz]")
    spec = "fsm m { symbols x, y; start p; accept r; p -> p on x, y; p -> q on x; q -> r on x, y }"
    assert [verify(net, spec).code for net in ("other.regex", GATED.replace("s_y", "s_z"))] == [
        1,
        2,
    ]
    assert verify(SECOND_LAST.replace(", s_y", ""), spec).code == 0


def test_a_machine_halts_on_a_symbol_that_it_lacks(verify, write):
    write("short.regex", "x")
    spec = "fsm m { symbols x, y, z; start p; accept q; p -> q on x%s }"
    for more in ((), ("--hold",)):
        assert [verify("short.regex", spec % end, *more).code for end in ("", ", z")] == [0, 1]


def test_two_acceptors_are_compared_on_words(verify, cli):
    assert verify(GATED, SECOND_LAST).code == 0
    assert verify(GATED, SECOND_LAST, "--every-input").code == 1
    assert [verify(ODD, EVEN, *more).code for more in ((), ("--lag", 1))] == [1, 0]
    assert "proved at lag 1, on every input" in verify(SECOND_LAST, LAST).out
    cli("compile", "--regex", "([xy][xy])*", "-o", "compiled.mp")
    assert [verify(net, "compiled.mp").code for net in (EVEN, EARLY_ODD)] == [0, 1]
    assert verify(EVEN, EVEN_SPEC, "--every-input").code == 2


@pytest.mark.parametrize("text", ["(x+y)*x(x+y)", "(x + y)* x (x + y)", "(x | y)* x (x | y)"])
def test_a_textbook_expression_is_ambiguous_until_its_notation_is_named(verify, write, text):
    write("own.regex", text)
    for sides in (("own.regex", "--regex", SECOND_LAST_REGEX), (GATED, "--regex", text)):
        unclear = verify(*sides)
        assert (unclear.code, "--notation textbook" in unclear.err) == (2, True)
        assert verify(*sides, "--notation", "python").code != 0
    assert verify(GATED, "own.regex", "--notation", "textbook").code == 0
    assert verify(EVEN, "--regex", text).code == 1  # wrong in either notation


def test_a_spare_input_can_be_fixed(verify, cli, write):
    fiber = EVEN.replace("cell go init 1", "input go")
    assert [verify(fiber, EVEN_SPEC, *more).code for more in ((), ("-i", "go=1"))] == [1, 0]
    gated = LAST.replace("cell accept;", "input power; cell accept threshold 2; power -> accept;")
    assert [verify(gated, "--regex", ".*x", "--stuck", f"power={v}").code for v in (1, 0)] == [0, 1]
    late = verify(fiber, EVEN_SPEC, "-i", "go=1001", "--lag", 2)
    signals = json.loads(cli(*shlex.split(late.out.splitlines()[-1])[1:], "--format", "json").out)[
        "signals"
    ]
    assert (late.code, signals["go"][:4]) == (1, [1, 0, 0, 1])
    assert verify(EVEN, EVEN_SPEC, "--stuck", "E=0").code == 1
    assert verify(EVEN, EVEN_SPEC, "-i", "s_x=1").code == 2

    write("class/cell.mp", EVEN), write("class/fiber.mp", fiber)
    assert verify("class", EVEN_SPEC, "-i", "go=1").code == 0
    assert "did you mean `go`" in verify("class", EVEN_SPEC, "-i", "goo=1").err


def test_a_fixed_input_with_a_partner_is_fixed_on_both_sides(verify):
    gate = "circuit c { input a, b; output y; cell y threshold %d; a, b -> y }"
    relay = "circuit c { input a, b; output y; cell y; a -> y }"
    assert [verify(gate % n, relay, "--stuck", "b=1").code for n in (2, 1)] == [0, 1]
    assert verify(relay, gate % 2, "--stuck", "b=1").code == 0


def test_a_hand_in_may_not_be_built_from_the_specification(verify, write):
    write("spec.mp", EVEN_SPEC)
    wrapper = 'import "{}"\ncircuit {} {{ input s_x, s_y; part p = {}; p.s_x = s_x; p.s_y = s_y; output accept = p.accept }}'
    write("direct.mp", wrapper.format("spec.mp", "inner", "even"))
    write("deep.mp", wrapper.format("direct.mp", "outer", "inner"))
    for words in (("direct.mp",), ("deep.mp",), ("direct.mp", "--top", "even")):
        cheat = verify(*words, "spec.mp")
        assert (cheat.code, "specification itself" in cheat.err) == (2, True)
    assert verify("spec.mp", "spec.mp").code == 0


def test_each_verdict_says_what_was_marked_and_rules_fail_it(verify, write):
    write("class/good.mp", EVEN)
    write("class/machine.mp", EVEN_SPEC)
    write(
        "class/copied.mp",
        'import "good.mp"\ncircuit mine { input s_x, s_y; part p = n; p.s_x = s_x; p.s_y = s_y; output accept = p.accept }',
    )
    write("class/heavy.mp", EVEN.replace("go, E -> accept", "go, E -> accept weight 3"))
    write("class/scratch.mp", f"{EVEN}\n{ODD.replace('circuit n', 'circuit scratch')}")
    rules = 'cells <= 5 and largest_weight == 1 and lag <= 2 and kind == "circuit" and imports == 0'
    marks = {m.file.stem: m for m in mpsim.mark("class", regex="([xy][xy])*", require=rules)}
    assert {
        name: (m.result, m.definition, m.kind, m.imports, m.broken_rules)
        for name, m in marks.items()
    } == {
        "good": ("proved", "n", "circuit", [], []),
        "machine": ("failed", "even", "fsm", [], ["cells is 6", "kind is fsm"]),
        "copied": ("failed", "mine", "circuit", ["good.mp"], ["imports is 1"]),
        "heavy": ("failed", "n", "circuit", [], ["largest_weight is 3"]),
        "scratch": ("refuted", "scratch", "circuit", [], []),
    }
    text = verify("class/copied.mp", EVEN_SPEC, "--require", rules)
    assert (text.code, "circuit `mine`, 4 cells, imports `good.mp`" in text.out) == (1, True)
    assert "`==`" in verify("class", EVEN_SPEC, "--require", "cells = 4").err
    assert verify("class/good.mp", EVEN_SPEC, "--require", "kind == 'circuit'").code == 0
    assert "did you mean `cells`" in verify("class", EVEN_SPEC, "--require", "cels < 3").err
    assert verify("class", EVEN_SPEC, "--require", "cells").code == 2


def test_similar_names_are_matched_if_there_is_only_one_way(verify):
    for x, y, out in (("x", "y", "accept"), ("S_X", "s_Y", "Accept")):
        found = verify(EVEN.replace("s_x", x).replace("s_y", y).replace("accept", out), EVEN_SPEC)
        assert (found.code, f"`{x}` was taken for `s_x`" in found.out) == (0, True)
    assert verify(LAST.replace("s_x", "s_X"), "--regex", ".*x").code == 0
    wire = "circuit c { input %s; output r; cell r; %s -> r }"
    assert verify(wire % ("S", "S"), wire % ("s", "s")).code == 0
    assert verify(wire % ("S, s_s", "S"), wire % ("s", "s")).code == 2


CELLS = ["p", "q", "accept"]


@st.composite
def nets(draw):
    """Three cells, wired at random. Some state a lag."""
    cells = [
        f"cell {c} threshold {draw(st.integers(0, 2))} init {draw(st.integers(0, 1))}"
        for c in CELLS
    ]
    fiber = st.tuples(
        st.sampled_from(["s_x", "s_y", *CELLS]),
        st.sampled_from(["->", "->", "-|"]),
        st.sampled_from(CELLS),
    )
    fibers = [" ".join(words) for words in draw(st.lists(fiber, min_size=2, max_size=8))]
    meta = draw(st.sampled_from([[], [], ["meta lag = 2"], ["meta lag = 3"]]))
    return HEAD + "; ".join([*cells, *fibers, *meta]) + " }"


@st.composite
def exercises(draw):
    """A net, and an acceptor. Mostly that is the one which the net is on endless streams at some lag."""
    net = draw(nets() | st.sampled_from([EVEN, ODD, LAST, SECOND_LAST, GATED]))
    lag, filler = draw(st.integers(1, 3)), draw(st.sampled_from(["s_x", "s_y", None]))
    simulator = mpsim.Simulator(mpsim.parse(net), "reference")

    def accepts(word):
        ticks = [f"s_{symbol}" for symbol in word] + [filler] * lag
        simulator.reset()
        trace = simulator.run({name: [tick == name for tick in ticks] for name in ("s_x", "s_y")})
        return int(trace["accept"][len(word) + lag - 1])

    # Myhill and Nerode: words that no short ending tells apart share a state.
    endings = [end for size in range(3) for end in product("xy", repeat=size)]
    states, moves, pending = {}, {}, [()]
    for word in pending:
        key = tuple(accepts(word + end) for end in endings)
        if key not in states:
            states[key] = len(states)
            pending += [(*word, "x"), (*word, "y")]
        if word:
            moves[word[:-1], word[-1]] = states[key]
    number = {word: k for k, word in enumerate(dict.fromkeys(word for word, _ in moves))}
    table = {(number[word], symbol): target for (word, symbol), target in moves.items()}
    accepting = {state for key, state in states.items() if key[0]}
    if draw(st.integers(0, 4)) == 0:
        accepting ^= {draw(st.integers(0, len(states) - 1))}
    return net, table, accepting


@given(exercises())
def test_a_proof_without_a_lag_means_that_every_word_gets_its_answer(exercise):
    net, table, accepting = exercise
    rows = [f"q{state} -> q{target} on {symbol}" for (state, symbol), target in table.items()]
    marks = [f"accept q{state}" for state in accepting] or ["output accept"]
    spec = parse_design("fsm m { symbols x, y; start q0; " + "; ".join(rows + marks) + " }")
    circuit = mpsim.parse(net)
    try:
        verdict = mpsim.verify(circuit, spec)
    except mpsim.MpsimError as error:
        assert "ambiguous" in error.message  # noqa: PT017
        return
    event(verdict.result)
    if not isinstance(verdict, mpsim.Proved):
        return
    for size in range(7):
        words = list(product("xy", repeat=size))
        stimulus = {
            f"s_{s}": [[*(symbol == s for symbol in word), 0] for word in words] for s in "xy"
        }
        answers = mpsim.Simulator(circuit, "reference").run_batch(stimulus, size + verdict.lag)[
            "accept"
        ]
        for word, answer in zip(words, answers[:, -1], strict=True):
            state = 0
            for symbol in word:
                state = table[state, symbol]
            assert answer == (state in accepting), word


def test_in_a_class_the_lag_is_for_nets_and_a_late_net_is_told_so(verify, write):
    write("class/net.mp", LAST), write("class/late.mp", SECOND_LAST)
    write("class/right.regex", "(x|y)*x"), write("class/wrong.regex", "(x|y)*y")
    marked = verify("class", "--regex", "[xy]*x", "--lag", 1, "--format", "csv")
    assert results(marked) == {
        "net.mp": "proved",
        "late.mp": "refuted",
        "right.regex": "proved",
        "wrong.regex": "refuted",
    }
    assert marked.out.count("right answers, but at lag 2") == 1
    assert "right answers" not in verify(ODD, EVEN_SPEC, "--lag", 2).out


@pytest.mark.parametrize("spec", [".*x", "(x+y)*x"])
def test_what_only_python_can_read_survives_the_textbook_notation(verify, write, spec):
    write("class/book.regex", "(y+x)*x"), write("class/python.regex", "[xy]*x+")
    assert verify("class", "--regex", spec, "--notation", "textbook").code == 0
