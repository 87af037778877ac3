"""`in` reads a list once, however many values it looks up."""

import random

import pytest

import mpsim
from mpsim import limits
from tests.helpers import circuit

_RNG = random.Random(0)
SQUARES = [[_RNG.randrange(-2, 20), _RNG.randrange(20)] for _ in range(200)]


@pytest.mark.parametrize("operator", ["in", "not in"])
@pytest.mark.parametrize("items", ["start", str(SQUARES)], ids=["named", "written out"])
def test_the_work_is_proportional_to_the_size(monkeypatch, operator, items):
    # To search the list for each square would take 400 x 400 entries.
    monkeypatch.setattr(limits, "LIST_WORK", limits.LIST_WORK._replace(most=5_000))
    board = f"[[[r, c] {operator} {items} for c in range(20)] for r in range(20)]"
    found = circuit(f"let start = {SQUARES}; meta board = {board}").meta["board"]
    wanted = operator == "in"
    assert found == [[([r, c] in SQUARES) == wanted for c in range(20)] for r in range(20)]


def test_the_same_holds_for_constants_in_logic(monkeypatch):
    monkeypatch.setattr(limits, "LIST_WORK", limits.LIST_WORK._replace(most=50_000))
    count = "sum([k in evens for k in range(400)])"
    body = f"let evens = {list(range(0, 400, 2))}; input a[8]; output y = a == {count}"
    net = mpsim.parse(f"logic f {{ {body} }}")
    wanted = mpsim.parse("logic g { input a[8]; output y = a == 200 }")
    assert isinstance(mpsim.verify(net, wanted), mpsim.Proved)


def test_a_list_with_a_variable_is_made_again_in_each_pass():
    found = circuit(f"meta x = [1 in [{'0, ' * 50}-i, i] for i in range(-2, 3)]").meta["x"]
    assert found == [0, 1, 0, 1, 0]
