from itertools import product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mpsim
from mpsim.circuit import structure
from mpsim.circuit.netlist import lower
from mpsim.machines.guards import uncovered
from mpsim.support import jit
from tests.generators import random_circuits as rc
from tests.helpers import SCALER, circuit


def warnings(body):
    return [remark.message for remark in mpsim.check(circuit(body)).warnings]


def test_the_figures_of_the_scaler():
    report = mpsim.check_file(SCALER)
    figures = (
        report.cells,
        report.fibers,
        report.latency,
        report.largest_fan_in,
        report.largest_weight,
    )
    assert (figures, report.warnings) == ((3, 10, 1, 4, 1), [])


def test_a_wide_cell_needs_no_truth_table():
    report = mpsim.check(circuit("input x[25]; output y; cell y threshold 13; x -> y weight 2"))
    assert (report.largest_fan_in, report.largest_weight, report.warnings) == (25, 2, [])


def test_warnings():
    assert warnings("input a; output y; cell y threshold 2; a -> y") == ["`y` can never fire"]
    assert warnings("output y; cell y; y -> y") == ["`y` can never fire"]
    assert (
        warnings("input a, b; output y; cell y threshold 0.8; a -> y weight 0.1; b -> y weight 0.7")
        == []
    )
    assert warnings("input a, x[3]; output y; cell y; a -> y") == [
        "`x[0]` is dead: no output depends on it (and 2 more like it)"
    ]


@given(st.data(), rc.designs())
def test_a_cell_called_silent_never_fires(data, design):
    netlist = lower(design.build())
    trace = mpsim.Simulator(netlist).run(data.draw(rc.stimuli(design, 12)), watch="*")
    assert not any(trace[netlist.name(cell)].any() for cell in structure.silent_cells(netlist))


@pytest.mark.parametrize("large", [False, True])
@given(rc.designs(), st.booleans())
def test_latency_by_walking_every_path(large, design, loop_free):
    order = [*design.inputs, *design.cells()]
    kept = [f for f in design.fibers if not loop_free or order.index(f[0]) < order.index(f[1])][:12]
    graph = nx.MultiDiGraph(
        [(source, target, {"delay": delay}) for source, target, _, delay in kept]
    )
    graph.add_nodes_from(order)
    pick = max if nx.is_directed_acyclic_graph(graph) else min
    paths = (
        nx.all_simple_edge_paths(graph, *pair) for pair in product(design.inputs, design.cells())
    )
    wanted = max(
        pick((sum(graph.edges[e]["delay"] for e in p) for p in pair), default=0) for pair in paths
    )
    with pytest.MonkeyPatch.context() as patch:
        if large:
            patch.setattr(structure, "_SMALL_SEARCH", 0)
            patch.setattr(jit, "_WORTH_COMPILING", 0)
        assert mpsim.latency(design._replace(fibers=kept).build()) == wanted


@given(st.lists(st.text("01-", min_size=4, max_size=4), max_size=8))
def test_gaps_are_just_the_inputs_without_a_pattern(patterns):
    def inputs(some):
        return [w for p in some for w in product(*("01" if bit == "-" else bit for bit in p))]

    assert sorted(inputs(uncovered(patterns, 4))) == sorted(
        set(inputs(["----"])) - set(inputs(patterns))
    )


def test_a_machines_gaps(write):
    path = write(
        "m.mp",
        "fsm m { input a, b; output y, z; start A\nA -> A on 1- emit y\nA -> A on 00\nB -> A else }",
    )
    assert [(remark.message, remark.place.line) for remark in mpsim.check_file(path).warnings] == [
        ("gap: the state `A` has no transition on `01`", 2),
        ("the state `B` is never reached, so its cells can never fire", 4),
        ("nothing emits `z`, which can never fire", 1),
    ]
