"""Builds each `step` and `integrate` cell of a circuit from RISP's neurons."""

from collections import Counter
from collections.abc import Sequence

from mpsim import limits
from mpsim.circuit import kinds
from mpsim.circuit.discrete import NEWEST, WholeCell, check_exact, whole_cells
from mpsim.circuit.integrators import Integrator, check_bounded, common_unit
from mpsim.circuit.netlist import Netlist
from mpsim.errors import MpsimError, located
from mpsim.formats.risp.neurons import Network, Synapse, Veto

_LEVELS = limits.Limit(200, "different sums in a cell that has a veto or `subtract`, for RISP")


def translate(netlist: Netlist) -> Network:
    """Each signal becomes the neuron with the same number. Further neurons come after these."""
    check_exact(netlist, "RISP", (kinds.STEP, kinds.INTEGRATE))
    shown = list(netlist.directory.outputs.signals)
    # Only an input neuron can fire at time 0, so one extra step lets others fire at tick 0.
    lead = int(netlist.init.any() or netlist.is_input[shown].any())
    network = Network(netlist.directory.signals.flat(), lead)
    network.inputs = netlist.is_input.nonzero()[0].tolist()
    cells = _with_common_floor_unit([_checked(netlist, c, lead) for c in whole_cells(netlist)])
    network.floor = _shared_floor([c.integrator for c in cells if c.integrator and _is_direct(c)])
    for cell in cells:
        with located(netlist.place(cell.signal), f"RISP cannot take `{netlist.name(cell.signal)}`"):
            _add_cell(network, cell, bool(netlist.init[cell.signal]))
    taken = set(network.inputs)
    for name, signal in zip(netlist.directory.outputs.names.flat(), shown, strict=True):
        neuron = network.add(name) if signal in taken else signal
        if netlist.is_input[signal]:
            network.connect(neuron, [(signal, lead, 1)])
        elif neuron != signal:
            network.copy(signal, neuron)
        taken.add(signal)
        network.outputs.append(neuron)
    network.remove_parallel_synapses()
    return network


def _checked(netlist: Netlist, cell: WholeCell, lead: int) -> WholeCell:
    """The cell, with `lead` more ticks of delay on the fibers from inputs."""
    if any(delay == NEWEST for _, delay, *_ in (*cell.fibers, *cell.vetoes)):
        name = netlist.directory.signals.owner(cell.signal)
        message = f"`{name}` has `order sequential`, but RISP updates all neurons at once"
        raise MpsimError(message, netlist.place(cell.signal))
    if (own := cell.integrator) and (own.lowest is None or own.subtracted is not None):
        check_bounded(netlist, cell.signal, own, "RISP")
    late = netlist.is_input
    return cell._replace(
        fibers=[(s, delay + lead * int(late[s]), weight) for s, delay, weight in cell.fibers],
        vetoes=[(s, delay + lead * int(late[s])) for s, delay in cell.vetoes],
    )


def _is_direct(cell: WholeCell) -> bool:
    """Whether its potential can be kept in the potential of a neuron."""
    own = cell.integrator
    return own is not None and own.keeps and own.subtracted is None and not cell.vetoes


def _with_common_floor_unit(cells: list[WholeCell]) -> list[WholeCell]:
    """Scales the cells that have a floor alike, so that equal floors stay equal."""
    floored = {c.signal: c.integrator for c in cells if c.integrator and _is_direct(c)}
    floored = {signal: own for signal, own in floored.items() if own.floor}
    unit = common_unit([own.unit for own in floored.values()])

    def scaled(cell: WholeCell, own: Integrator) -> WholeCell:
        factor = own.unit // unit
        amounts = ("threshold", "bias", "floor", "reset", "least", "most")
        own = own._replace(**{name: getattr(own, name) * factor for name in amounts})
        fibers = [(source, delay, weight * factor) for source, delay, weight in cell.fibers]
        return cell._replace(fibers=fibers, integrator=own)

    return [scaled(c, floored[c.signal]) if c.signal in floored else c for c in cells]


def _shared_floor(cells: Sequence[Integrator]) -> int:
    """RISP has one floor for all neurons. This is the one that suits most cells as they are."""
    floors = Counter[int]()
    for cell in cells:
        if cell.floor is not None and cell.floor <= 0:
            floors[cell.floor] += len(cells) if cell.prompted else 1
    lowest = min((cell.lowest or 0 for cell in cells), default=0)
    return floors.most_common(1)[0][0] if floors else lowest


def _add_cell(network: Network, cell: WholeCell, has_init: bool) -> None:
    number, own = cell.signal, cell.integrator
    if own is None:
        network.make_gate(number, cell.threshold, cell.fibers, cell.vetoes)
    else:
        # The pulse of `init 1` must not reset the cell, so a copy of the neuron gives that pulse.
        core = network.add(f"{network.neurons[number].name}.core") if has_init else number
        limits.DELAY.check(own.refractory + 1)
        vetoes = [*cell.vetoes, *((core, delay) for delay in range(1, own.refractory + 1))]
        if not own.keeps:
            network.make_gate(core, own.threshold, cell.fibers, vetoes, own.prompted)
        elif _is_direct(cell):
            _add_directly(network, core, own, cell.fibers)
        else:
            _add_in_unary(network, core, own, cell.fibers, vetoes)
        if has_init:
            network.copy(core, number)
    if has_init:
        network.connect(number, [(network.started(), 1, max(network.neurons[number].threshold, 0))])


def _add_directly(network: Network, number: int, cell: Integrator, fibers: list[Synapse]) -> None:
    """The neuron keeps the potential plus an offset, which moves the cell's floor to RISP's."""
    offset = network.floor - ((cell.lowest or 0) if cell.floor is None else cell.floor)
    if cell.floor is None and not cell.refractory:
        offset = max(offset, 0)
    neuron = network.neurons[number]
    neuron.threshold, neuron.leaks = cell.threshold + offset, False
    # The second of these cancels the first from tick 2 on.
    extra = [(network.clock, 1, offset), (network.clock, 2, -offset)] if offset else []
    if cell.bias or (cell.reaches_threshold_unaided and not cell.prompted):
        extra.append((network.clock, 1, cell.bias))
    after_firing = cell.reset + offset
    if cell.refractory:  # the neuron is held at the floor, and then lifted from there
        hold = min(network.floor, neuron.threshold - 1) - max(cell.most, 0)
        extra += [(number, delay, hold) for delay in range(1, cell.refractory + 1)]
        after_firing -= network.floor
    if after_firing:
        extra.append((number, cell.refractory + 1, after_firing))
    if extra:
        _refuse_extra_spikes(cell, "its `bias`, `reset`, `refractory` or own `floor`")
    network.connect(number, fibers + extra)


def _add_in_unary(
    network: Network, number: int, cell: Integrator, fibers: list[Synapse], vetoes: list[Veto]
) -> None:
    """The potential is a weighted sum of the spikes of gates, one for each of its values."""
    _refuse_extra_spikes(cell, "a veto or `subtract`")
    (lowest, highest), name = cell.potentials, network.neurons[number].name

    def after(u: int) -> int:
        if u >= cell.threshold and cell.subtracted is None:
            return cell.reset
        u -= (cell.subtracted or 0) * (u >= cell.threshold)
        return u if cell.floor is None else max(u, cell.floor)

    # Outside this range, a sum is impossible or gives the same potential as the nearest end.
    first = min(max(lowest + cell.least, min(lowest, cell.threshold) - 1), 0)
    last = max(cell.threshold if cell.subtracted is None else highest + cell.most, 0)
    _LEVELS.check(max(last - first, highest - lowest))
    # Each gate compares with one level, on the side away from 0. So a potential of 0 is silent.
    changes = {k: after(k) - after(k - _sign(k)) for k in range(first, last + 1)}
    steps = {k: network.add(f"{name}.u {k:+}") for k, change in changes.items() if change}
    v = [(gate, 1, changes[k]) for k, gate in steps.items()]
    if after(0):
        v.append((base := network.add(f"{name}.u"), 1, after(0)))
        network.make_gate(base, 0, [], vetoes)
    # A veto silences the gates above. It also silences one of each pair here, so that v stays.
    kept = [
        (k, network.add(f"{name}.v {k:+}"), is_vetoed)
        for k in range(lowest, highest + 1)
        for is_vetoed in (False, True)
        if k and vetoes
    ]
    v += [(gate, 1, -_sign(k) if is_vetoed else _sign(k)) for k, gate, is_vetoed in kept]

    def compare(gate: int, terms: list[Synapse], sign: int, level: int, stops: list[Veto]) -> None:
        network.make_gate(gate, sign * level, [(s, d, sign * w) for s, d, w in terms], stops)

    for k, gate in steps.items():
        compare(gate, v + fibers, _sign(k), k - cell.bias, vetoes)
    for k, gate, is_vetoed in kept:
        compare(gate, v, _sign(k), k, vetoes if is_vetoed else [])
    compare(number, v + fibers, 1, cell.threshold - cell.bias, vetoes)


def _refuse_extra_spikes(cell: Integrator, cause: str) -> None:
    if cell.prompted:
        raise MpsimError(
            "it is `prompted` and can reach its threshold without a pulse, "
            f"so the extra spikes for {cause} would make it fire",
            hint="leave out `prompted`, or that setting",
        )


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)
