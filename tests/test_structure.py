"""Rules for the source as a whole. import-linter checks the layers."""

import grimp
import networkx as nx


def test_no_modules_import_each_other_in_a_circle():
    imports = grimp.build_graph("mpsim", cache_dir=None)
    edges = {name: imports.find_modules_directly_imported_by(name) for name in imports.modules}
    graph = nx.DiGraph(edges)
    assert graph.has_edge("mpsim.simulation.simulator", "mpsim.errors")
    assert [circle for circle in nx.strongly_connected_components(graph) if len(circle) > 1] == []
