from functools import reduce

from mpsim.synthesis.optimisation.counters import regroup_adders, regroup_parities
from mpsim.synthesis.optimisation.diagrams import from_diagram
from mpsim.synthesis.timing import to_circuit
from mpsim.synthesis.translation import gate_network
from tests.synthesis.cases import answers, function_of, multiplier, ripple


def test_the_parity_of_seven_bits_takes_three_cells():
    function = function_of(7, lambda gates, x: [gates.parity(x) ^ 1])
    circuit = to_circuit(regroup_parities(gate_network(function), 7), function)
    assert circuit.cell_count == 3
    assert answers(circuit, 7, range(128)) == [1 - k.bit_count() % 2 for k in range(128)]


def test_a_full_adder_with_a_negated_input_takes_two_cells():
    function = function_of(3, lambda gates, x: ripple(gates, x[:1], [x[1] ^ 1], x[2]))
    network = regroup_adders(gate_network(function))
    assert len(network.cells) == 2
    assert answers(to_circuit(network, function), 3, range(8)) == [
        (k ^ 2).bit_count() for k in range(8)
    ]


def test_a_diagram_finds_the_plain_chain_in_a_priority_rule():
    def make(gates, x):
        pair = reduce(
            lambda p, bit: (gates.choose(bit, 1, p[1]), gates.choose(bit, 0, p[0])), x, (0, 1)
        )
        return [gates.or_(pair[0], pair[1] ^ 1)]

    function = function_of(8, make)
    network = from_diagram(function, gate_network(function))
    assert len(network.cells) == 6  # a chain of seven inputs, as the lowest never matters
    # The number of zeros above the highest one is even.
    wanted = [int(k > 0 and k.bit_length() % 2 == 0) for k in range(256)]
    assert answers(to_circuit(network, function), 8, range(256)) == wanted


def test_a_multiplier_s_diagram_is_too_large():
    function = multiplier(6)
    assert from_diagram(function, gate_network(function)) is None
