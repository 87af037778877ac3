import json

import pytest

import mpsim
from tests.helpers import EXAMPLES, circuit, refusal


def test_a_truth_table(cli, write):
    assert cli("table", EXAMPLES["std/gates.mp"]).out.splitlines() == [
        "a[0] a[1] | y",
        "   0    0 | 0",
        "   0    1 | 1",
        "   1    0 | 1",
        "   1    1 | 0",
    ]
    write(
        "c.mp",
        "circuit c { input a; output y; cell N threshold 0; cell y; N -> y delay 9; a -| y }",
    )
    assert cli("table", "c.mp", "--format", "csv").out == "a,y\n0,1\n1,0\n"
    assert json.loads(cli("table", "c.mp", "--format", "json").out) == {
        "inputs": {"a": [0, 1]},
        "outputs": {"y": [1, 0]},
    }


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("input a; output y; cell y, L; a, L -> L -> y", "`L` is in a loop"),
        ("input x[25]; output y; cell y; x -> y", "25 inputs"),
        ("input x real; output y = x", "`real`"),
    ],
)
def test_circuits_without_a_truth_table(body, cause):
    assert cause in str(refusal(mpsim.truth_table, circuit(body)))
