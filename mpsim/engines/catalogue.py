"""The table of engines. `docs/contributing/engine.md` shows how to add one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mpsim.circuit import kinds
from mpsim.circuit.kinds import CellKind
from mpsim.circuit.netlist import Netlist
from mpsim.engines import costs
from mpsim.engines import requirements as needs
from mpsim.engines.batch import BatchEngine, SettlingEngine
from mpsim.engines.clock.kinds import KINDS as CLOCK_KINDS
from mpsim.engines.costs import Cost, Estimate
from mpsim.engines.engine import Engine
from mpsim.engines.reference import ReferenceEngine
from mpsim.engines.shared.relays import Relayed
from mpsim.errors import MpsimError, unknown

if TYPE_CHECKING:
    from mpsim.engines.clock.engine import ClockEngine
    from mpsim.engines.dense import DenseEngine
    from mpsim.engines.flip import FlipEngine
    from mpsim.engines.noisy.engine import NoisyEngine


@dataclass(frozen=True)
class EngineSpec:
    """What one engine can do, and what it costs. The event engine does the jobs that it cannot.

    Attributes:
        name: what the user calls it.
        module: where it lives. Until that is imported, loading it counts as a cost.
        kinds: the kinds of cell and input that it runs.
        requirements: what else it needs of a netlist.
        single: builds it, from a netlist and a seed, to run one stream.
        batch: builds it to run many streams at once.
        settling: builds it to run many streams until each has settled.
        may_decline: whether it is a `DecliningEngine`.
        takes_noise: whether it runs cells with a `temperature` or an `error`.
        stops_early: whether it can end a single run at its `until`.
        costs: estimates, from which `auto` chooses. If the last is slow to compute, a quick lower
            bound comes before it. Without any, the engine runs only when it is asked for.
        is_compiled: whether it needs numba.
    """

    name: str
    module: str
    kinds: tuple[CellKind, ...]
    requirements: tuple[Callable[[Netlist], str | None], ...] = ()
    single: Callable[[Netlist, int], Engine] | None = None
    batch: Callable[[Netlist, int], BatchEngine] | None = None
    settling: Callable[[Netlist, int], SettlingEngine] | None = None
    may_decline: bool = False
    takes_noise: bool = False
    stops_early: bool = False
    costs: tuple[Estimate, ...] = ()
    is_compiled: bool = True

    def takes_stream(self, may_stop: bool) -> bool:
        return self.single is not None and (self.stops_early or not may_stop)

    def unsupported(self, netlist: Netlist) -> str | None:
        """What the netlist has that this engine cannot run, or None."""
        if (signal := netlist.first_other_than(self.kinds)) is not None:
            return f"the {netlist.kind_of(signal).noun} `{netlist.name(signal)}`"
        if not self.takes_noise and (noise := netlist.first_noise()):
            return noise[0]
        return next(filter(None, (requirement(netlist) for requirement in self.requirements)), None)


# Each engine is imported when it is first built, because most of them import numba, which is slow.


def _event(netlist: Netlist, seed: int) -> Engine:
    from mpsim.engines.event.engine import EventEngine

    return EventEngine(netlist, seed)


def _table(netlist: Netlist, seed: int) -> Engine:
    from mpsim.engines.table.engine import TableEngine

    return TableEngine(netlist, seed)


def _vector(netlist: Netlist, seed: int) -> Engine:
    from mpsim.engines.vector.engine import VectorEngine

    return VectorEngine(netlist, seed)


def _vector_cost(netlist: Netlist, streams: int) -> Cost:
    from mpsim.engines.vector.plan import plan_for

    return plan_for(Relayed(netlist).netlist).cost


def _packed(netlist: Netlist, seed: int) -> BatchEngine:
    from mpsim.engines.packed.engine import PackedEngine

    return PackedEngine(netlist, seed)


def _clock(netlist: Netlist, seed: int) -> "ClockEngine":
    from mpsim.engines.clock.engine import ClockEngine

    return ClockEngine(netlist, seed)


def _flip(netlist: Netlist, seed: int) -> "FlipEngine":
    from mpsim.engines.flip import FlipEngine

    return FlipEngine(netlist, seed)


def _dense(netlist: Netlist, seed: int) -> "DenseEngine":
    from mpsim.engines.dense import DenseEngine

    return DenseEngine(netlist, seed)


def _noisy(netlist: Netlist, seed: int) -> "NoisyEngine":
    from mpsim.engines.noisy.engine import NoisyEngine

    return NoisyEngine(netlist, seed)


_BITS = (kinds.BIT_INPUT, kinds.STEP)
_DISCRETE = (*_BITS, kinds.SIGN, kinds.SPIN)
_GRADED = (kinds.REAL_INPUT, kinds.LINEAR, kinds.RAMP, kinds.SIGMOID, kinds.BIPOLAR, kinds.BISTABLE)

REFERENCE = EngineSpec(
    "reference",
    "mpsim.engines.reference",
    kinds.KINDS,
    single=ReferenceEngine,
    takes_noise=True,
    stops_early=True,
    costs=(costs.reference,),
    is_compiled=False,
)
EVENT = EngineSpec(
    "event",
    "mpsim.engines.event.engine",
    kinds.KINDS,
    single=_event,
    takes_noise=True,
    stops_early=True,
    costs=(costs.event,),
)
TABLE = EngineSpec(
    "table",
    "mpsim.engines.table.engine",
    _BITS,
    (needs.few_inputs, needs.synchronous, needs.short_delays, needs.sums_fit_floats),
    single=_table,
    costs=(costs.table,),
)
VECTOR = EngineSpec(
    "vector",
    "mpsim.engines.vector.engine",
    _BITS,
    (needs.synchronous, needs.short_delays, needs.sums_fit_floats, needs.fits_network),
    single=_vector,
    costs=(costs.vector_roughly, _vector_cost),
)
PACKED = EngineSpec(
    "packed",
    "mpsim.engines.packed.engine",
    _BITS,
    (needs.synchronous, needs.short_delays),
    batch=_packed,
    costs=(costs.packed,),
)
FLIP = EngineSpec(
    "flip",
    "mpsim.engines.flip",
    _DISCRETE,
    (needs.fits_matrix, needs.unit_delays, needs.sums_fit_floats),
    single=_flip,
    batch=_flip,
    settling=_flip,
    costs=(costs.flip,),
)
DENSE = EngineSpec(
    "dense",
    "mpsim.engines.dense",
    (*_DISCRETE, *_GRADED),
    (needs.fits_matrix, needs.synchronous, needs.unit_delays, needs.sums_fit_floats),
    single=_dense,
    batch=_dense,
    settling=_dense,
    stops_early=True,
    costs=(costs.dense,),
    is_compiled=False,
)
CLOCK = EngineSpec(
    "clock",
    "mpsim.engines.clock.engine",
    (*CLOCK_KINDS, kinds.INTEGRATE),
    (needs.synchronous, needs.fits_window, needs.none_prompted),
    may_decline=True,
    single=_clock,
    batch=_clock,
    stops_early=True,
    costs=(costs.clock,),
)
NOISY = EngineSpec(
    "noisy",
    "mpsim.engines.noisy.engine",
    (*_DISCRETE, *_GRADED),
    (needs.unit_delays, needs.graded_cells_apart, needs.sums_can_be_rounded),
    single=_noisy,
    batch=_noisy,
    takes_noise=True,
    costs=(costs.noisy,),
)

SPECS = {
    spec.name: spec for spec in (REFERENCE, EVENT, TABLE, VECTOR, PACKED, FLIP, DENSE, CLOCK, NOISY)
}
ENGINES = ("auto", *SPECS)


def check(name: str, netlist: Netlist) -> None:
    """Refuses an unknown engine, and one that cannot run this netlist."""
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    if name != "auto" and (reason := SPECS[name].unsupported(netlist)):
        message = f"the `{name}` engine cannot run a circuit with {reason}"
        raise MpsimError(message, hint="`auto` and `event` run every circuit")
