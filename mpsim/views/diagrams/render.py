"""Renders a diagram with Graphviz, in a separate process so that it can have a time limit."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import graphviz

from mpsim.errors import MpsimError, option, unknown
from mpsim.support.files import write_bytes
from mpsim.views import PICTURES
from mpsim.views.diagrams.layout.finishing import finished, with_room

_TEXT = (".dot", ".gv")
_MOST_STATEMENTS = 4_000
_SECONDS = 10


# pygraphviz's wheels hold Graphviz itself, for machines without `dot`.
_BUNDLED_DOT = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format=sys.argv[1], prog="dot", args=" ".join(sys.argv[2:])))
"""


def too_large(message: str) -> MpsimError:
    hint = f"write a .dot file instead, or choose one of its parts with {option('top')}"
    return MpsimError(message, hint=hint)


def is_picture(path: Path) -> bool:
    if path.suffix.lower() not in PICTURES + _TEXT:
        raise unknown("diagram format", path.suffix, PICTURES + _TEXT)
    return path.suffix.lower() in PICTURES


def save_diagram(dot: graphviz.Digraph, path: Path) -> None:
    content = render(dot, path.suffix.lower()[1:]) if is_picture(path) else dot.source.encode()
    write_bytes(path, content)


def _installed_dot() -> str | None:
    """Finds `dot` on the PATH. It skips the current folder, which Windows would search first."""
    name = "dot.exe" if sys.platform == "win32" else "dot"
    folders = (Path(folder) for folder in os.get_exec_path())
    found = (shutil.which(str(folder / name)) for folder in folders if folder.is_absolute())
    return next(filter(None, found), None)


def render(dot: graphviz.Digraph, format: str) -> bytes:
    if len(dot.body) > _MOST_STATEMENTS:
        size = f"{len(dot.body):,} nodes and edges; the limit for a picture is {_MOST_STATEMENTS:,}"
        raise too_large(f"too large: {size}")
    if dot.graph_attr.keys() & {"layout", "pack"}:  # only plain layouts by `dot` are corrected
        return _graphviz(dot.source, format)
    laid_out = _graphviz(with_room(dot), "dot").decode().replace("\r\n", "\n")
    return _graphviz(finished(laid_out), format)


def _graphviz(source: str, format: str) -> bytes:
    system = _installed_dot()
    # -P keeps a `pygraphviz.py` in the current folder from being run.
    command = [system, f"-T{format}"] if system else [sys.executable, "-Pc", _BUNDLED_DOT, format]
    if format == "png":  # finer than a screen, but never so large that it takes long
        command += ["-Gdpi=120", "-Gsize=30,30"]
    elif format == "pdf":  # without the margin of a printed page, so that it fits into a slide
        command += ["-Gmargin=0"]
    try:
        done = subprocess.run(command, input=source.encode(), capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise too_large(f"Graphviz found no layout in {_SECONDS} s") from None
    if done.returncode != 0 or not done.stdout:
        reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        hint = "install the package `graphviz` (apt, dnf, brew or conda), or write a .dot file"
        raise MpsimError(f"Graphviz could not draw the picture ({reason})", hint=hint)
    return done.stdout
