"""The circuit: a networkx graph of inputs, cells and fibers, and the methods that build one."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mpsim import limits
from mpsim.circuit import edges, exact, fibers
from mpsim.circuit.cells import Node, as_shape, cell_node, input_node
from mpsim.circuit.directory import Directory
from mpsim.circuit.exact import Array
from mpsim.circuit.fibers import FiberList, Fibers, Matrix
from mpsim.circuit.names import check_name
from mpsim.errors import MpsimError, Place, counted, located
from mpsim.support.display import Displayable
from mpsim.support.unicode import composed

if TYPE_CHECKING:
    import networkx as nx

# A name, flat name or list of them; or signal numbers, as `add_input` and `add_cell` return them.
Signals = str | int | np.integer[Any] | Iterable["Signals"]
# The line that wrote a fiber or, in a generated circuit, a sentence that says why it is there.
Origin = Place | str


class Circuit(Displayable):
    """A net: its inputs, its cells, the fibers between them, and its outputs.

    Where a method takes signals, give a name such as `"x"` or `"x[3]"`, the signal numbers that
    `add_input` and `add_cell` return, or a list of these.

    Args:
        name: the name of the circuit.

    Attributes:
        name: the name of the circuit.
        meta: text, numbers and lists that are saved with the circuit.
        cell_count: the number of cells. An array counts as all of its cells.
        fiber_count: the number of fibers, vetoes included.
        files: for each text in `meta` that names a file, that file or its content.
        origins: the source lines and notes that the `origin` of a fiber refers to.
        parts: for the path of each part, the name of its definition.
        directory: all names in the circuit, with their signal numbers.
    """

    def __init__(self, name: str = "circuit") -> None:
        check_name(name)
        self.name = composed(name)
        self.meta: dict[str, Any] = {}
        self.files: dict[str, Path | bytes] = {}
        self.origins: list[Origin] = []
        self.parts: dict[tuple[str, ...], str] = {}
        self.directory = Directory()
        # A run needs neither networkx's import nor its 500 bytes an edge, so nodes and fibers wait
        # here until the graph is read.
        self._graph: nx.MultiDiGraph | None = None
        self._nodes: dict[str, Node] = {}
        self._waiting = FiberList()
        self._is_cell = bytearray()
        self.cell_count = 0
        self.fiber_count = 0

    def __repr__(self) -> str:
        sizes = f"{counted(self.cell_count, 'cell')}, {counted(self.fiber_count, 'fiber')}"
        return f"<Circuit {self.name}: {sizes}>"

    @property
    def graph(self) -> "nx.MultiDiGraph":
        """The circuit as a networkx graph, whose weights and settings you may change.

        An array is one node, and all fibers between two arrays are one edge. For a graph with a
        node for each cell, use `flatten().graph`.
        """
        if self._graph is None:
            import networkx as nx

            self._graph = nx.MultiDiGraph()
        self._graph.add_nodes_from((k, edges.for_graph(node)) for k, node in self._nodes.items())
        self._nodes = {}
        if self._waiting.size:
            edges.add(self._graph, self.directory.signals, self._waiting.collect())
            self._waiting = FiberList()
        self._graph.graph.update(name=self.name, outputs=self.outputs, meta=self.meta)
        return self._graph

    def nodes(self) -> Iterator[tuple[str, Node]]:
        """Lists the inputs and cells in the order of their declaration.

        Yields:
            The name and the attributes of each input, cell or array.

        Raises:
            MpsimError: if a node of `graph` was changed in a way that is not allowed.
        """
        if self._graph is not None:
            self._check_names(self._graph)
            for name, node in self._graph.nodes(data=True):
                first, shape = self.directory.signals.entries[name]
                with located(None, f"node `{name}`"):
                    checked = edges.read_node(node, shape, bool(self._is_cell[first]))
                yield name, checked
        yield from self._nodes.items()

    def _check_names(self, graph: "nx.MultiDiGraph") -> None:
        if [*graph, *self._nodes] != list(self.directory.signals):
            hint = "mpsim.from_graph makes a circuit of the changed graph"
            raise MpsimError("nodes were added to the graph, or removed from it", hint=hint)

    def node(self, name: str) -> Node:
        """Looks up one input, cell or array.

        Args:
            name: the name that it was declared with.

        Returns:
            Its attributes, such as `kind` and `threshold`.

        Raises:
            KeyError: if nothing was declared with this name.
        """
        name = composed(name)
        return self._nodes.get(name) or self.graph.nodes[name]

    def fibers(self) -> Fibers:
        """Collects all fibers.

        Returns:
            The arrays `source`, `target`, `weight`, `delay`, `veto` and `origin`, each with one
            entry for each fiber.

        Raises:
            MpsimError: if an edge of `graph` was changed in a way that is not allowed.
        """
        if self._graph is None:
            return self._waiting.collect()
        self._check_names(self._graph)
        held = edges.read(self._graph, self.directory.signals)
        self._check_targets(held)
        return fibers.concatenate([held, self._waiting.collect()])

    @property
    def inputs(self) -> list[str]:
        """The names of the inputs. An array has one name."""
        return list(self.directory.inputs)

    @property
    def outputs(self) -> dict[str, str]:
        """For each output, such as `y[0]`, the name of the signal that it shows."""
        shown = map(self.directory.signals.name, self.directory.outputs.signals)
        return dict(zip(self.directory.outputs.names.flat(), shown, strict=True))

    def add_input(self, name: str, shape: int | Iterable[int] = (), *, real: bool = False) -> Array:
        """Adds an input, or an array of inputs.

        Args:
            name: its name.
            shape: the size of the array, or a tuple of sizes. Leave it out for one input.
            real: whether it takes any number. Otherwise it takes 0 and 1.

        Returns:
            The new signal numbers, in that shape.

        Raises:
            MpsimError: if the name is taken, or the size is 0 or too large.
        """
        self.add_node(name, input_node(as_shape(shape), real))
        return self.directory.signals.numbers(name)

    def add_cell(
        self,
        name: str,
        shape: int | Iterable[int] = (),
        *,
        kind: str = "step",
        threshold: object = None,
        init: object = None,
        order: str = "sync",
        **settings: object,
    ) -> Array:
        """Adds a cell, or an array of cells.

        For an array, a number may be given once for all cells, or as a list with one for each.

        Args:
            name: its name.
            shape: the size of the array, or a tuple of sizes. Leave it out for one cell.
            kind: the kind of cell, such as `"step"`, `"spin"` or `"sigmoid"`.
            threshold: by default 1 for a `step` or `integrate` cell, and 0 for the others.
            init: the value at tick 0. The default is 0.
            order: how the cells of an array are updated within a tick: `"sync"` (all at once),
                `"sequential"` or `"random"`.
            **settings: the settings of this kind, such as `scale` for `ramp`, or `leak` and
                `prompted=True` for `integrate`. A `temperature` is a number, or the name of a
                signal.

        Returns:
            The new signal numbers, in that shape.

        Raises:
            MpsimError: if the name is taken, the kind is unknown, or a setting does not suit it.
        """
        given = {"threshold": threshold, "init": init, **settings}
        settings = {key: value for key, value in given.items() if value is not None}
        temperature = settings.get("temperature")
        # Signal numbers are int32, and would pass for temperatures.
        if getattr(temperature, "dtype", None) == np.int32:
            hint = 'give the name of the signal, as in temperature="T", or give floats'
            raise MpsimError("this `temperature` may be a signal number", hint=hint)
        self.add_node(name, cell_node(kind, as_shape(shape), order, settings))
        return self.directory.signals.numbers(name)

    def add_node(self, name: str, node: Node) -> int:
        """Adds an input or cell from attributes that have already been checked.

        This is for readers of files. Other code calls `add_input` or `add_cell`.

        Args:
            name: its name.
            node: its attributes, as `nodes` gives them.

        Returns:
            Its first signal number.

        Raises:
            MpsimError: if the name is taken, or the size is 0 or too large.
        """
        shape = node.get("shape", ())
        size, is_cell = math.prod(shape), node["kind"] != "input"
        if size == 0:
            raise MpsimError(f"`{name}` has size 0")
        if is_cell:
            limits.CELLS.check(self.cell_count + size)
        else:
            limits.INPUTS.check(len(self._is_cell) - self.cell_count + size)
        first = self.directory.add_signal(name, shape, is_input=not is_cell)
        self._nodes[composed(name)] = dict(node)
        self._is_cell += bytes([is_cell]) * size
        self.cell_count += size * is_cell
        return first

    def add_output(self, name: str, signals: Signals | None = None) -> None:
        """Adds an output, which every run records.

        Args:
            name: the name of the output.
            signals: what it shows. By default, it shows the cell or array of the same name.

        Raises:
            MpsimError: if a signal is unknown, or the name belongs to another signal.
        """
        self.directory.add_output(name, self._numbers(name if signals is None else signals))

    def connect(
        self,
        sources: Signals,
        targets: Signals,
        *,
        weight: object = 1,
        delay: object = 1,
        veto: bool = False,
        each: bool = False,
    ) -> None:
        """Adds a fiber from every source to every target.

        Args:
            sources: the inputs or cells at which the fibers start.
            targets: the cells at which they end.
            weight: one number for all fibers, or one for each.
            delay: in ticks, at least 1. One number for all fibers, or one for each.
            veto: whether the fibers are vetoes, which have no weight.
            each: connect only the first source to the first target, the second to the second,
                and so on.

        Raises:
            MpsimError: if a signal is unknown, a target is an input, or the sizes do not match.
        """
        if veto and np.any(exact.array(weight) != 1):
            raise MpsimError("a veto has no weight")
        ends = self._numbers(sources), self._numbers(targets)
        if not each:
            limits.FIBERS.check(self.fiber_count + ends[0].size * ends[1].size)
            ends = fibers.all_pairs(*ends)
        self.add_fibers(fibers.bundle(*ends, weight, delay, veto))

    def connect_matrix(
        self,
        sources: Signals,
        targets: Signals,
        weights: Any,
        *,
        delay: Any = 1,
        veto: bool = False,
    ) -> None:
        """Adds a fiber for each entry of a matrix that is not 0.

        Args:
            sources: the inputs or cells at which the fibers start.
            targets: the cells at which they end.
            weights: a matrix with a row for each target and a column for each source, as lists,
                a NumPy array or a SciPy sparse matrix.
            delay: one number of ticks, or a second matrix of the same shape.
            veto: whether the fibers are vetoes.

        Raises:
            MpsimError: if a signal is unknown, a target is an input, or the shape does not match.
        """
        source, target = self._numbers(sources).ravel(), self._numbers(targets).ravel()
        rows, columns, values = Matrix(weights, source.size, target.size).nonzero()
        if not np.isscalar(delay):
            delay = Matrix(delay, source.size, target.size).at(rows, columns)
        weight = 1 if veto else values
        self.add_fibers(fibers.bundle(source[columns], target[rows], weight, delay, veto))

    def add_fibers(self, new: Fibers) -> None:
        """Adds fibers that are already in the form of arrays.

        Args:
            new: the fibers, as `fibers` gives them.

        Raises:
            MpsimError: if a target is an input, or the circuit gets too many fibers.
        """
        limits.FIBERS.check(self.fiber_count + new.size)
        self._check_targets(new)
        self._waiting.add(new)
        self.fiber_count += new.size

    def _check_targets(self, new: Fibers) -> None:
        into_cell = np.frombuffer(self._is_cell, dtype=bool)[new.target]
        if not into_cell.all():
            name = self.directory.signals.name(int(new.target[into_cell.argmin()]))
            raise MpsimError(f"`{name}` is an input, and a fiber must end on a cell")

    def add_origin(self, origin: Origin) -> int:
        """Records where some fibers come from.

        Args:
            origin: a place in a source file, or a sentence that says what the fibers are for.

        Returns:
            The number to use as the `origin` of those fibers.
        """
        self.origins.append(origin)
        return len(self.origins) - 1

    def flatten(self) -> "Circuit":
        """Replaces each array by its single cells or inputs.

        Returns:
            A new circuit, whose graph has a node for each signal and an edge for each fiber.

        Raises:
            MpsimError: if that graph would be too large.
        """
        limits.FLAT_GRAPH.check(self.directory.signals.count + self.fiber_count)
        flat = Circuit(self.name)
        flat.meta, flat.files, flat.origins = dict(self.meta), dict(self.files), list(self.origins)
        flat.parts = self.parts
        for name, node in self.nodes():
            for flat_name, element in edges.elements(name, node):
                flat.add_node(flat_name, element)
        flat.add_fibers(self.fibers())
        for name, signals in self.directory.outputs.items():
            flat.add_output(name, signals)
        for name, signals in self.directory.ports.items():
            flat.directory.ports.add(name, signals)
        flat.directory.input_ports = self.directory.input_ports.copy()
        return flat

    def _numbers(self, signals: Signals) -> Array:
        if isinstance(signals, str):
            return self.directory.find(signals)
        if isinstance(signals, Iterable) and not isinstance(signals, np.ndarray):
            found = [self._numbers(item).ravel() for item in signals]
            return np.concatenate(found) if found else np.zeros(0, np.int32)
        numbers = np.asarray(signals)
        count = len(self._is_cell)
        if numbers.dtype.kind not in "iu" or np.any((numbers < 0) | (numbers >= count)):
            raise MpsimError(f"{signals!r} is neither a name nor a signal number of this circuit")
        return numbers


def check_circuit(value: object) -> None:
    """For the public functions, whose callers may hand over a path or a training's result."""
    if not isinstance(value, Circuit):
        has_one = hasattr(value, "circuit")
        hint = "give its `.circuit`" if has_one else "mpsim.load reads one from a file"
        raise MpsimError(f"expected a circuit, found a `{type(value).__name__}`", hint=hint)
