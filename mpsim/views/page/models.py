"""The pages of memories and learners, which answer as `recall` and `predict` do."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from mpsim.circuit import kinds, structure
from mpsim.circuit.circuit import Circuit
from mpsim.circuit.exact import Array
from mpsim.circuit.names import flat_names, picture_shape
from mpsim.circuit.netlist import Netlist
from mpsim.circuit.weights import weight_scale
from mpsim.formats.datasets.stored_patterns import stored_patterns
from mpsim.views.page.net import packed
from mpsim.views.page.pieces import Layout, Piece, picture


def memory_layout(circuit: Circuit, netlist: Netlist) -> Layout | None:
    x, m, model = circuit.directory.get("x"), circuit.directory.get("m"), circuit.meta.get("model")
    if x is None or not x.ndim or not x.size:
        return None
    cells, are_inputs = x.ravel(), netlist.is_input[x].all()
    if model in ("hamming", "maxnet") and are_inputs and m is not None:
        return _competition(circuit, cells, m.ravel())
    is_bistable = netlist.is_kind(kinds.BISTABLE)[x].all()
    keeps_signs = is_bistable or netlist.is_kind(kinds.SPIN)[x].all()
    if are_inputs or not ("patterns" in circuit.meta or (keeps_signs and x.size > 1)):
        return None
    stored, shape = _stored(circuit, x)
    pad = picture("x", x, shape, low=0 if netlist.is_bit[x].all() else -1)
    steps = netlist.settings["dt"][cells] if is_bistable else [1]
    answer = {
        "type": "memory",
        "signals": cells.tolist(),
        "dt": float(min(steps)),
        "unit": weight_scale(circuit),
    }
    return Layout(answer | stored, [pad | {"draws": "start", "isProbe": True}])


def _stored(circuit: Circuit, x: Array) -> tuple[Piece, tuple[int, ...]]:
    stored = stored_patterns(circuit, x.size)
    labels = [stored.label(k) for k in range(len(stored))]
    bits = packed(np.packbits(stored.values > 0, bitorder="little"), "u1")
    return {"labels": labels, "patterns": bits}, x.shape if x.ndim == 2 else stored.shape


def _competition(circuit: Circuit, x: Array, m: Array) -> Layout:
    """A MaxNet, which in a Hamming net gets its scores one tick later."""
    answer = {"type": "winner", "signals": m.tolist(), "inputs": x.tolist()}
    if circuit.meta["model"] == "maxnet":
        labels = list(map(str, range(m.size)))
        fields = [
            {"type": "real", "label": f"x[{k}]", "signals": [signal], "atStart": True}
            for k, signal in enumerate(x.tolist())
        ]
        return Layout(answer | {"first": 1, "labels": labels}, fields, x.tolist())
    stored, shape = _stored(circuit, x)
    pad = picture("x", x, shape, low=-1) | {"draws": "inputs", "atStart": True, "isProbe": True}
    return Layout(answer | stored | {"first": 2}, [pad], x.tolist())


def learner_layout(circuit: Circuit, netlist: Netlist) -> Layout | None:
    x, y, meta = circuit.directory.get("x"), circuit.directory.get("y"), circuit.meta
    is_described = "classes" in meta or {"model", "depth"} <= meta.keys()
    if x is None or y is None or not is_described or not netlist.is_input[x].all():
        return None
    classes, depth = _texts(meta, "classes"), meta.get("depth")
    if classes and len(classes) != max(y.size, 2):
        return None
    answer = {
        "type": "learner",
        "inputs": x.ravel().tolist(),
        "signals": y.ravel().tolist(),
        "lag": depth if isinstance(depth, int) and depth > 0 else structure.latency(netlist),
        "classes": classes,
        "targets": _texts(meta, "targets"),
        "middle": 0.5 if netlist.kind_of(y.flat[0]).values.lowest == 0 else 0,
    }
    if netlist.is_bit[x].any():
        return Layout(answer)
    if len(shape := picture_shape(meta.get("shape"), x.size)) == 2:
        return Layout(answer, [picture("x", x, shape, low=-1) | {"draws": "inputs"}])
    return Layout(answer, list(_columns(meta, x)))


def _texts(meta: dict[str, Any], key: str) -> list[str]:
    values = meta.get(key)
    if not isinstance(values, list):
        return []
    return [str(value if isinstance(value, str | int | list) else float(value)) for value in values]


def _columns(meta: dict[str, Any], x: Array) -> Iterator[Piece]:
    """A field for each column of the training data. A column of words has an input for each."""
    counts = [int(text) for text in _texts(meta, "category_counts") if text.isdecimal()]
    words, titles = _texts(meta, "categories"), _texts(meta, "inputs")
    if sum(counts) != len(words) or len(words) + counts.count(0) != x.size:
        counts = [0] * x.size
    if len(titles) != len(counts):
        titles = [f"column {k}" for k in range(len(counts))] if words else flat_names("x", x.shape)
    signals, rest = iter(x.ravel().tolist()), iter(words)
    for title, count in zip(titles, counts, strict=False):
        field = {"label": title, "signals": list(islice(signals, count or 1))}
        yield field | {"type": "category" if count else "real", "words": list(islice(rest, count))}
