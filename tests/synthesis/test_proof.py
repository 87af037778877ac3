import random

import pytest

from mpsim.proofs.logic.threshold import Threshold
from mpsim.synthesis.proof import WrongNetError, prove
from mpsim.synthesis.timing import build, schedule
from mpsim.synthesis.translation import translate
from tests.synthesis.cases import answers, function_of, multiplier


def timed_net(function):
    network = translate(function)
    return schedule(network, network.depth)


@pytest.mark.parametrize("bits", [3, 7])
def test_a_changed_threshold_is_caught_whenever_the_simulator_shows_it(bits):
    function, rng, caught = multiplier(bits), random.Random(0), 0
    assert prove(build(timed_net(function), function), function)
    rows = [rng.getrandbits(2 * bits) for _ in range(30)]
    for _ in range(6):
        timed = timed_net(function)
        node, cell = rng.choice(list(timed.cells.items()))
        timed.cells[node] = cell._replace(
            rule=Threshold(cell.rule.weights, cell.rule.threshold - 1)
        )
        circuit = build(timed, function)
        if answers(circuit, 2 * bits, rows) != [(row >> bits) * (row % 2**bits) for row in rows]:
            caught += 1
            with pytest.raises(WrongNetError, match="differs"):
                prove(circuit, function)
    assert caught >= 3


def test_a_fault_on_one_input_in_a_trillion_is_caught():
    def with_trap(gates, x):
        return [gates.or_(gates.xor(x[0], x[2]), gates.all(bit ^ k % 2 for k, bit in enumerate(x)))]

    wrong = function_of(40, with_trap)
    with pytest.raises(WrongNetError, match="differs"):
        prove(build(timed_net(wrong), wrong), function_of(40, lambda g, x: [g.xor(x[0], x[2])]))


def test_a_net_that_is_right_only_once_it_has_settled_is_caught():
    function = multiplier(2)
    circuit = build(timed_net(function), function)
    circuit.connect("x[0]", "y[0]", delay=1)
    circuit.connect("x[0]", "y[0]", delay=2, weight=-1)
    with pytest.raises(WrongNetError, match="not balanced"):
        prove(circuit, function)


def test_a_wrong_lag_is_caught():
    function = multiplier(2)
    circuit = build(timed_net(function), function)
    circuit.meta["lag"] += 1
    with pytest.raises(WrongNetError, match="at the lag"):
        prove(circuit, function)
