"""Where Graphviz really put the text, boxes and lines of a diagram, read from its JSON output."""

import json
from itertools import combinations

import numpy as np

from mpsim.views.diagrams import render


def _texts(thing):
    """A rectangle for each line of text: from the baseline up to the height of a capital."""
    for step in thing.get("_ldraw_", ()):
        if step["op"] == "F":
            size = step["size"]
        elif step["op"] == "T":
            (x, y), width = step["pt"], step["width"]
            left = x - width * {"l": 0, "c": 0.5, "r": 1}[step["align"]]
            yield step["text"], np.array([[left, y], [left + width, y + 0.72 * size]])


def _curve(edge):
    t = np.linspace(0, 1, 150)[:, None]
    for step in edge.get("_draw_", ()):
        points = np.array(step.get("points", ()))
        for a, b, c, d in (points[k : k + 4] for k in range(0, len(points) - 3, 3)):
            yield (1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d


def _touches(node, points):
    offsets = (points - node["centre"]) / node["half"]
    order = 2 if node["shape"] in ("circle", "ellipse") else np.inf
    return np.linalg.norm(offsets, order, axis=1) < 1


def _outline(box):
    return np.array([(x, y) for x in np.linspace(*box[:, 0], 9) for y in box[:, 1]])


class Geometry:
    def __init__(self, laid_out):
        graph = json.loads(laid_out, strict=False)
        objects = graph.get("objects", [])
        self.nodes = [thing for thing in objects if "pos" in thing and "nodes" not in thing]
        self.edges = [edge for edge in graph.get("edges", ()) if edge.get("style") != "invis"]
        for node in self.nodes:
            node["centre"] = np.array(node["pos"].split(","), float)
            node["half"] = 36 * np.array([node["width"], node["height"]], float)
            node.setdefault("shape", "ellipse")
        things = [graph, *objects, *self.edges]
        self.texts = [(thing, *found) for thing in things for found in _texts(thing)]
        self.lines = [np.vstack(list(_curve(edge))) for edge in self.edges]
        self.places = {next(_texts(n))[0]: n["centre"] for n in self.nodes if any(_texts(n))}

    @classmethod
    def of(cls, dot):
        return cls(render.render(dot, "json"))

    def overprinted(self):
        """Text that lies on other text or on another's box, or sticks out of its own."""
        found = [
            (one, other)
            for (_, one, a), (_, other, b) in combinations(self.texts, 2)
            if a[0, 0] < b[1, 0] and b[0, 0] < a[1, 0] and a[0, 1] < b[1, 1] and b[0, 1] < a[1, 1]
        ]
        points = np.reshape([_outline(box) for _, _, box in self.texts], (-1, 2))
        for node in self.nodes:
            inside = _touches(node, points).reshape(len(self.texts), -1)
            for (owner, text, _), some in zip(self.texts, inside, strict=True):
                if owner is not node and some.any():
                    found.append((text, node["name"]))
                elif owner is node and node["shape"] == "ellipse" and not some.all():
                    found.append((text, "its outline"))
        return found

    def struck_through(self):
        """Text that a line crosses."""
        points = np.vstack([*self.lines, np.zeros((0, 2))])
        return [
            text
            for _, text, (low, high) in self.texts
            if ((low < points) & (points < high)).all(axis=1).any()
        ]

    def is_straight(self):
        return all(np.linalg.svd(line - line[0], compute_uv=False)[1] < 2 for line in self.lines)
