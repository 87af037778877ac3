"""Divides the groups between the cores while that gains. Importing this module imports numba."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mpsim.engines.event.memory import Memory
from mpsim.engines.event.potentials.kernel import assist
from mpsim.engines.event.potentials.layout import Potentials, part_bounds
from mpsim.engines.shared import team


class Sharing:
    """A core that works alone has all the groups in one part, so that it visits each row once."""

    def __init__(self, arrays: Potentials, members: team.Team) -> None:
        self.arrays = arrays  # with the parts that are in use
        self._team, self._all_parts, self._lone_board = members, arrays.parts, team.Team(0).board
        self._work = 0.0  # of a recent tick

    def divide(self, count: int) -> None:
        """The next tick then updates every group, and so finds those that may fire unaided."""
        own, parts = self.arrays, self._all_parts[:count]
        bounds, rows = (
            part_bounds(own.groups, count),
            np.arange(count + 1) * own.pushed.parts // count,
        )
        parts["first"], parts["end"] = bounds[:-1], bounds[1:]
        parts["first_row"], parts["end_row"] = rows[:-1], rows[1:]
        parts["pulses"], parts["swept_at"] = own.all_groups.size + 1, -1
        parts["overflowed"], parts["has_outgrown"] = own.position_of.size, False
        own.awake[:] = 0
        board = self._team.board if count > 1 else self._lone_board
        self.arrays = own._replace(parts=parts, board=board)

    def use_parts(self, count: int) -> None:
        if count != self.arrays.parts.size:
            self.divide(count)

    def lead(self, run: Callable[[], int], memory: Memory, ticks: int) -> int:
        """Calls `run`, which does up to this many ticks, while other cores help if that gains."""
        clock, parts = memory.clock[0], self._team.parts
        work = ticks * self._work if self._work > parts * team.LEAST_PART else 0
        is_shared, before = self._team.shares(work), clock["work"]
        self.use_parts(parts if is_shared else 1)
        helper = partial(assist, self.arrays, clock, memory.active, memory.value)
        done = self._team.run(run, helper, work) if is_shared else run()
        self._work = float(clock["work"] - before) / max(done, 1)
        return done
