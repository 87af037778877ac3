"""The shape and size of each box, and the style of each line."""

import math
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from mpsim.views.diagrams.boxes import Box, Bus
from mpsim.views.diagrams.drawing import NODE_FONT
from mpsim.views.diagrams.links import Link
from mpsim.views.diagrams.text import LINE_HEIGHT, in_table, text_size

_SMALLEST_CIRCLE, _LARGEST_CIRCLE = 40, 80  # across, in points
_LINES = {
    "veto": {"arrowhead": "odot", "arrowsize": "1", "color": "firebrick", "fontcolor": "firebrick"},
    "temperature": {"arrowhead": "onormal", "style": "dotted", "penwidth": "1.4"},
    "output": {"arrowhead": "none", "color": "gray40"},
}


class Outline(NamedTuple):
    is_round: bool
    width: float  # in points
    height: float


def outlines(boxes: list[Box]) -> list[Outline]:
    """All circles get the same size. A cell whose text is too long for a circle is an ellipse."""
    across = [_circle(box.lines) if box.kind == "cell" else math.inf for box in boxes]
    common = max([_SMALLEST_CIRCLE, *(size for size in across if size <= _LARGEST_CIRCLE)])
    found = []
    for box, size in zip(boxes, across, strict=True):
        width, height = text_size(box.lines, NODE_FONT)
        if size <= common:
            found.append(Outline(True, common, common))
        elif box.kind == "cell":
            found.append(Outline(True, 1.42 * width + 4, 1.42 * height + 4))
        elif box.kind == "array":
            found.append(Outline(False, max(width + 22, 54), height + 18))
        else:
            found.append(Outline(False, width + 10, height + 6))
    return found


def _circle(lines: list[str]) -> float:
    """The diameter of a circle around the text."""
    heights = (abs(2 * k + 1 - len(lines)) + 0.8 for k in range(len(lines)))
    widths = (text_size([line], NODE_FONT)[0] for line in lines)
    return 4 + max(
        math.hypot(w, h * LINE_HEIGHT * NODE_FONT) for w, h in zip(widths, heights, strict=True)
    )


def box_style(box: Box, outline: Outline) -> dict[str, str]:
    if box.kind == "part":
        style = {"shape": "box", "style": "rounded", "margin": "0.1"}
        if box.inputs or box.outputs:
            style |= {"margin": "0,0.05", "width": "0", "label": _table_of_ports(box)}
        return style
    size = {"width": f"{outline.width / 72:.3f}", "height": f"{outline.height / 72:.3f}"}
    if box.kind in ("input", "output"):
        return {"shape": "box", "color": "transparent", "margin": "0", **size}
    shape = {"shape": "ellipse", "fixedsize": "true"} if outline.is_round else {"shape": "box3d"}
    return shape | size | ({"penwidth": "2.5"} if box.is_output else {})


def _table_of_ports(box: Box) -> str:
    """The name of a part, and below it the input ports on the left and the outputs on the right."""
    name, *more = (in_table(line) for line in box.lines if line)
    notes = f'<font color="gray30" point-size="9">{"<br/>".join(more)}</font>'
    rows = f'<tr><td colspan="2" cellpadding="3"><b>{name}</b></td></tr>'
    rows += f'<tr><td colspan="2" cellpadding="3">{notes}</td></tr>'
    for k, (left, right) in enumerate(zip_longest(box.inputs, box.outputs)):
        rows += f"<tr>{_port(left, f'i{k}', 'left')}{_port(right, f'o{k}', 'right')}</tr>"
    return f'<<table border="0" cellspacing="0" cellpadding="0">{rows}</table>>'


def _port(port: Bus | None, id_: str, side: str) -> str:
    text = in_table(port.title) if port else ""
    return f'<td port="{id_}" align="{side}" width="38" cellpadding="4">{text}</td>'


def link_style(link: Link) -> dict[str, str]:
    some, style = link.fibers, dict(_LINES.get(link.kind, {}))
    is_wire = link.kind in ("wire", "output")
    if link.kind != "temperature" and (np.unique(some.source) if is_wire else some).size > 1:
        style["penwidth"] = "2"
    if link.kind == "fiber" and (some.weight < 0).all():
        style |= {"style": "dashed", "color": "navy", "fontcolor": "navy"}
    if link.back:
        style |= {"dir": "both", "arrowtail": style.get("arrowhead", "normal")}
    return style
