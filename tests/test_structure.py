"""Rules for the source as a whole. import-linter checks the layers."""

import ast
import re
from pathlib import Path

import grimp
import networkx as nx

import mpsim

SOURCE = Path(mpsim.__file__).parent
FLAG_OR_COMMAND = re.compile(r"(?<![\w!<-])--[a-z]|(?:^|[\s`])-[io]\b|`mpsim [a-z]")


def test_no_modules_import_each_other_in_a_circle():
    imports = grimp.build_graph("mpsim", cache_dir=None)
    edges = {name: imports.find_modules_directly_imported_by(name) for name in imports.modules}
    graph = nx.DiGraph(edges)
    assert graph.has_edge("mpsim.simulation.simulator", "mpsim.errors")
    assert [circle for circle in nx.strongly_connected_components(graph) if len(circle) > 1] == []


def strings_in(file):
    """Docstrings aside, since those may say which command a function is."""
    nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant))
    return [n.value for n in constants if isinstance(n.value, str) and n not in docstrings]


def test_only_the_command_line_names_flags_and_commands():
    """The library uses `errors.option` and `errors.command`, which suit a Python caller too."""
    found = [
        (file.relative_to(SOURCE).parts, text)
        for file in SOURCE.rglob("*.py")
        for text in strings_in(file)
        if FLAG_OR_COMMAND.search(text)
    ]
    assert (("cli", "options", "driving.py"), "--init") in found
    assert [(path, text) for path, text in found if path[0] != "cli"] == []
