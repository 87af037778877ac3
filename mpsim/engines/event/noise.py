"""The event engine's noisy cells. Importing this module imports numba."""

from typing import Any

import numpy as np

from mpsim.circuit.exact import Array
from mpsim.circuit.kinds import KINDS
from mpsim.circuit.netlist import Netlist
from mpsim.engines.shared import intrinsics  # noqa: F401 (lets kernels call the draws)
from mpsim.engines.shared.draws import chance_of_one, cutoff, draw, draw_keys, opposite
from mpsim.engines.shared.scaling import Scaled
from mpsim.support.jit import kernel

NOISE = np.dtype(
    [
        *((name, "f8") for name in ("temperature", "error", "lowest", "unit")),
        ("keys", "i8", 4),
        ("source", "i4"),
    ],
    align=True,
)


def noise_rows(netlist: Netlist, scaled: Scaled, seed: int) -> Array | None:
    """A NOISE for each noisy cell. For None, numba leaves out the code for noise."""
    noise = netlist.noise
    if not noise.cells.size:
        return None
    rows = np.zeros(noise.cells.size, NOISE)
    rows["temperature"], rows["source"], rows["error"] = (
        noise.temperature,
        noise.source,
        noise.error,
    )
    rows["lowest"] = np.array([kind.values.lowest for kind in KINDS])[netlist.kind[noise.cells]]
    rows["unit"], rows["keys"] = scaled.unit[noise.cells], draw_keys(netlist, noise.cells, seed)
    return rows


@kernel
def with_noise(
    rows: Array | None, row: int, value: Array, clock: Any, a: float, y: float, is_vetoed: bool
) -> float:
    """`y` is what the cell would be without noise."""
    if rows is None:
        return y
    own = rows[row]
    keys = own["keys"]
    temperature = value[own.source] if own.source >= 0 else own.temperature
    if temperature > 0 and not is_vetoed:
        chance = chance_of_one(a / own.unit, temperature, own.lowest)
        drawn = draw(keys[0], keys[1], clock.tick, clock.stream)
        y = 1.0 if drawn < cutoff(chance) else own.lowest
    if own.error:
        drawn = draw(keys[2], keys[3], clock.tick, clock.stream)
        y = opposite(y, own.lowest) if drawn < cutoff(own.error) else y
    return y
