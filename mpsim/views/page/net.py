"""The netlist and the stimulus, in the form that the page's engine reads."""

import base64
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import index_by
from mpsim.circuit.kinds import AMOUNTS, BITS, KINDS
from mpsim.engines.shared.draws import draw_keys
from mpsim.engines.shared.scaling import scale, whole_numbers
from mpsim.engines.shared.shuffle import shuffle_key
from mpsim.signals.stimulus import Stimulus
from mpsim.simulation.simulator import Simulator


def preset_data(simulator: Simulator, stimulus: Mapping[str, Any]) -> dict[str, Any]:
    given = Stimulus(simulator.netlist, stimulus, simulator.seed, simulator.stuck)
    length = given.ticks or 0
    limits.ENTRIES.check(50 * length * given.signals.size)
    random = [
        [
            signals.tolist(),
            chance,
            *(hex(generator.state["state"][key]) for key in ("state", "inc")),
        ]
        for signals, chance, generator in given.random_inputs()
    ]
    rows = given.block(0, length, 0).tolist()
    return {"signals": given.signals.tolist(), "rows": rows, "random": random}


def packed(values: Array, dtype: str) -> str:
    return base64.b64encode(np.ascontiguousarray(values, dtype).tobytes()).decode()


def net_data(simulator: Simulator) -> dict[str, Any]:
    netlist = simulator.running
    starts, order = index_by(netlist.fibers.target, netlist.size)
    scaled, fibers = scale(netlist), netlist.fibers.take(order)
    wide = {}
    for cell in np.flatnonzero(scaled.slack > 0).tolist():
        whole = whole_numbers(netlist, cell, fibers.weight[starts[cell] : starts[cell + 1]])
        wide[cell] = list(map(hex, (whole.unit, whole.threshold, *whole.weights)))
    exact_settings = {}
    for cell in netlist.integrating[netlist.is_exact[netlist.integrating]].tolist():
        unit = int(wide[cell][0], 16) if cell in wide else int(scaled.unit[cell])
        own = vars(netlist.exact_settings(cell, unit))
        exact_settings[cell] = {
            name: hex(own[name])
            for name in ("threshold", "leak", *AMOUNTS)
            if own[name] != -math.inf
        }
    keys = draw_keys(netlist, netlist.noise.cells, simulator.seed)
    shuffled = [array for array in netlist.ordered if array.random]
    return {
        "names": netlist.directory.signals.flat(),
        "kindTable": [
            {
                "name": kind.name,
                "isInput": not kind.rule,
                "isBit": kind.values == BITS,
                "isGraded": kind.values.is_graded,
                "isThresholdTest": kind.is_threshold_test,
                "readsPrevious": kind.reads_previous != "never",
                "state": kind.state,
            }
            for kind in KINDS
        ],
        "kinds": netlist.kind.tolist(),
        "init": simulator.initial.tolist(),
        "declaredInit": simulator.netlist.init.astype(np.float64).tolist(),
        "stuck": simulator.stuck.tolist(),
        "seed": str(simulator.seed),
        "hasExactSum": packed(np.isfinite(scaled.bound) | (scaled.slack > 0), "u1"),
        "thresholds": scaled.threshold.tolist(),
        "plainThresholds": netlist.threshold.astype(np.float64).tolist(),
        "units": scaled.unit.tolist(),
        "settings": {name: packed(column, "<f8") for name, column in netlist.settings.items()},
        "starts": starts.tolist(),
        "sources": packed(fibers.source, "<u4"),
        "delays": packed(np.where(netlist.is_inner[order], 0, fibers.delay), "<u4"),
        "weights": packed(scaled.weight[order], "<f8"),
        "vetoes": packed(fibers.veto, "u1"),
        "wide": wide,  # for a cell: its unit, its threshold and its weights, as whole numbers
        "exactSettings": exact_settings,  # of the exact `integrate` cells, in the same whole units
        "noise": list(zip(*(column.tolist() for column in (*netlist.noise, keys)), strict=True)),
        "shuffles": [[a.first, a.size, shuffle_key(simulator.seed, a.name)] for a in shuffled],
    }
