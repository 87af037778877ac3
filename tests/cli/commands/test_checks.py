import json

from tests.helpers import EXAMPLES, SCALER

COUNTER, EDGE = EXAMPLES["basics/counter.mp"], EXAMPLES["machines/trailing_edge.mp"]


def test_a_wrong_row_is_exit_1_and_no_tests_is_exit_2(cli, write):
    write("scaler.mp", SCALER.read_text())
    write("counter.mp", COUNTER.read_text().replace("0000 0000 0010", "0000 0000 0000"))
    result = cli("test", "counter.mp")
    assert result.code == 1
    assert "`carry[2]` at tick 10: expected 0, got 1" in result.out
    assert result.out.endswith("1 passed, 1 failed\n")
    assert cli("test", write("none.mp", "circuit c { cell A }")).code == 2


def test_check(cli):
    result = cli("check", SCALER, "--format", "json")
    assert (result.code, json.loads(result.out)["cells"]) == (0, 3)
    assert (
        "3 cells, 10 fibers, latency 1, largest fan-in 4, largest weight 1"
        in cli("check", SCALER).out
    )


def test_a_failed_test_names_the_lag_that_would_pass(cli, write):
    write(
        "c.mp", "circuit c { input a; output y; cell y; a -> y delay 3; test { a: 1101; y: 1101 } }"
    )
    assert "with `lag 3` it would pass" in cli("test", "c.mp").out


def test_check_shows_uneven_paths_and_spares_the_library(cli, write):
    uneven = "circuit c { input a; output y; cell y; a -> y delay 2; a -> y delay 5 }"
    assert "quickest path 2" in cli("check", write("c.mp", uneven)).out
    half_used = 'import "std/adders.mp"; circuit c { input a[4]; output y = p.sum[0]; part p = adder; p.a = a; p.b = 0 }'
    assert "std/" not in cli("check", write("c.mp", half_used)).out
    assert " std/adders.mp:" in cli("why", "c.mp", "y", 2, "-i", "a=1").out
    assert "`p*`" in cli("run", "c.mp", "-i", "a=1", "--watch", "p").err
