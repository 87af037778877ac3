"""A circuit as a synthesizable Verilog-2005 module, in which each rising clock edge is a tick."""

import json
import re
from collections.abc import Iterator
from functools import partial

from mpsim import limits
from mpsim.circuit import exact, kinds
from mpsim.circuit.circuit import Circuit, check_circuit
from mpsim.circuit.discrete import NEWEST, WholeCell, check_discrete, whole_cells
from mpsim.circuit.exact import Array
from mpsim.circuit.integrators import Integrator
from mpsim.circuit.names import fresh
from mpsim.circuit.netlist import lower
from mpsim.formats.circuits.side_files import SideFiles

# Those of SystemVerilog and its built-in names too, because many tools read every file as that.
_KEYWORDS = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic before
begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell chandle checker
class clocking cmos config const constraint context continue cover covergroup coverpoint cross
deassign default defparam design disable dist do edge else end endcase endchecker endclass
endclocking endconfig endfunction endgenerate endgroup endinterface endmodule endpackage
endprimitive endprogram endproperty endsequence endspecify endtable endtask enum event eventually
expect export extends extern final first_match for force foreach forever fork forkjoin function
generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies
import incdir include initial inout input inside instance int integer interconnect interface
intersect join join_any join_none large let liblist library local localparam logic longint
macromodule matches medium modport module nand negedge nettype new nexttime nmos nor
noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive
priority program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect
pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref reg reject_on
release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually s_nexttime
s_until s_until_with scalared sequence shortint shortreal showcancelled signed small soft solve
specify specparam static string strong strong0 strong1 struct super supply0 supply1 sync_accept_on
sync_reject_on table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1
tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned until until_with
untyped use uwire var vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard
wire with within wor wreal xnor xor mailbox process semaphore std
"""
_TERMS_A_LINE = 4


def write_verilog(circuit: Circuit, _: SideFiles) -> str:
    return to_verilog(circuit)


def to_verilog(circuit: Circuit) -> str:
    """Writes a circuit as a synthesizable Verilog-2005 module. Each rising clock edge is a tick.

    Args:
        circuit: a circuit of `step`, `sign`, `spin` and bounded `integrate` cells.

    Returns:
        The text of the module.

    Raises:
        MpsimError: Verilog cannot express one of the cells or inputs, or the circuit is too large.
    """
    check_circuit(circuit)
    limits.FLAT_GRAPH.check(circuit.directory.signals.count + circuit.fiber_count)
    return "\n".join(_Module(circuit).lines()) + "\n"


class _Module:
    """A signal has a bit that says "above 0" and, if it is a sign, one that says "below 0"."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self.netlist = circuit, lower(circuit)
        check_discrete(self.netlist, "Verilog")
        self.taken = {*_KEYWORDS.split(), "clk", "rst"}
        directory = circuit.directory
        self.inputs = {name: self._identifier(name) for name in directory.inputs}
        self.outputs = {name: self._identifier(name) for name in directory.outputs.names}
        self.stems = [self._identifier(f"{name}_q") for name in directory.signals.flat()]
        self.now: dict[int, str] = {}
        for name, port in self.inputs.items():
            signals = directory.signals.numbers(name)
            for k, signal in enumerate(signals.ravel().tolist()):
                self.now[signal] = f"{port}[{k}]" if signals.ndim else port

    def _identifier(self, name: str) -> str:
        plain = re.sub("[^A-Za-z0-9_]+", "_", name.replace("]", ""))[:200]
        if plain in self.taken and plain not in _KEYWORDS.split():
            plain += f"_{len(self.taken)}"
        identifier = fresh(f"_{plain}" if plain[:1].isdigit() or not plain else plain, self.taken)
        self.taken.add(identifier)
        return identifier

    def _wire(self, signal: int, role: str) -> str:
        # No name of the user's gets a `$`.
        return f"{self.stems[signal]}${role}"

    def _bits(self, signal: int, delay: int = 1) -> list[str]:
        """The bits that a fiber with this delay delivers at the next clock edge."""
        roles = ["above"] if self.netlist.is_bit[signal] else ["above", "below"]
        if delay == NEWEST:
            return [self._wire(signal, f"next_{role}") for role in roles]
        if delay > 1:
            return [f"{self._wire(signal, f'past_{role}')}[{delay - 2}]" for role in roles]
        if signal in self.now:
            return [self.now[signal]]
        return [self.stems[signal], self._wire(signal, "below")][: len(roles)]

    def lines(self) -> Iterator[str]:
        netlist, directory = self.netlist, self.circuit.directory
        shown = dict(directory.outputs.items())
        ports = [
            ("input wire clk", "a rising edge is a tick"),
            ("input wire rst", "at an edge, goes back to tick 0"),
        ]
        for name, port in self.inputs.items():
            ports.append(self._port("input", name, port, directory.signals.numbers(name)))
        for name, port in self.outputs.items():
            ports.append(self._port("output", name, port, shown[name]))
        name = re.sub("[^A-Za-z0-9_]+", "_", self.circuit.name)
        yield f"module {fresh('_' * name[0].isdigit() + name, _KEYWORDS.split())} ("
        for k, (port, remark) in enumerate(ports, 1):
            yield f"  {port}{',' * (k < len(ports))}" + f"  // {remark}" * bool(remark)
        yield ");"

        registers = [r for signal in range(netlist.size) for r in self._registers(signal)]
        cells = list(whole_cells(netlist))
        registers += [register for cell in cells for register in self._hidden_registers(cell)]
        yield from (f"  reg {size}{register} = {init};" for size, register, init, _ in registers)
        for cell in cells:
            yield ""
            own = cell.integrator
            yield from self._integrator(cell, own) if own else self._cell(cell)
        yield ""
        for output, port in self.outputs.items():
            yield f"  assign {port} = {{{_wrapped(self._values(shown[output]), ', ')}}};"
        yield "\n  always @(posedge clk)\n    if (rst) begin"
        yield from (f"      {register} <= {init};" for _, register, init, _ in registers)
        yield "    end else begin"
        yield from (f"      {register} <= {new};" for _, register, _, new in registers)
        yield "    end\nendmodule"

    def _port(self, direction: str, name: str, port: str, signals: Array) -> tuple[str, str]:
        are_bits = self.netlist.is_bit[signals].all()
        width = signals.size * (1 if are_bits else 2)
        size = f"[{width - 1}:0] " if width > 1 or signals.ndim else ""
        remarks = [] if name == port else [json.dumps(name)]
        if not are_bits:
            size = size if signals.ndim else f"signed {size}"
            remarks.append("two's complement, two bits a value")
        return f"{direction} wire {size}{port}", "; ".join(remarks)

    def _values(self, signals: Array) -> list[str]:
        """Element 0 comes last, as the lowest bits."""
        bits = [self._bits(signal) for signal in signals.ravel().tolist()[::-1]]
        if all(len(pair) == 1 for pair in bits):
            return [above for (above,) in bits]
        return [
            f"{pair[1]}, {pair[0]} | {pair[1]}" if pair[1:] else f"1'b0, {pair[0]}" for pair in bits
        ]

    def _registers(self, signal: int) -> Iterator[tuple[str, str, str, str]]:
        """The size, name, first value and next value of each."""
        length, init = int(self.netlist.reach[signal]) - 1, self.netlist.init[signal]
        roles = {"above": init > 0, "below": init < 0}
        for bit, (role, is_set) in zip(self._bits(signal), roles.items(), strict=False):
            if signal not in self.now:
                yield "", bit, f"1'b{int(is_set)}", self._wire(signal, f"next_{role}")
            if length:
                line = self._wire(signal, f"past_{role}")
                shifted = f"{{{line}[{length - 2}:0], {bit}}}" if length > 1 else bit
                yield f"[{length - 1}:0] ", line, "0", shifted

    def _hidden_registers(self, cell: WholeCell) -> Iterator[tuple[str, str, str, str]]:
        if own := cell.integrator:
            widths = {"v": _width(cell) * own.keeps, "rest": own.refractory.bit_length()}
            for role, width in widths.items():
                if width:
                    size = f"{'signed ' * (role == 'v')}[{width - 1}:0] "
                    wires = (self._wire(cell.signal, name) for name in (role, f"next_{role}"))
                    yield size, next(wires), "0", next(wires)

    def _terms(self, cell: WholeCell, width: int) -> list[str]:
        return [
            f"({bit} ? {_signed(sign * weight, width)} : {_signed(0, width)})"
            for source, delay, weight in cell.fibers
            for bit, sign in zip(self._bits(source, delay), (1, -1), strict=False)
        ]

    def _integrator(self, cell: WholeCell, own: Integrator) -> Iterator[str]:
        width, roles = _width(cell), ("u", "v", "rest", "next_above", "next_v", "next_rest")
        u, v, rest, fires, next_v, next_rest = (self._wire(cell.signal, role) for role in roles)
        number, signed = partial(_signed, width=width), f"  wire signed [{width - 1}:0]"
        total = [*[v] * own.keeps, number(own.bias), *self._terms(cell, width)]
        yield f"  // {u} counts in steps of {exact.text(own.unit)}"
        yield f"{signed} {u} = {_wrapped(total, ' + ')};"
        active = [f"!{self._bits(source, delay)[0]}" for source, delay in cell.vetoes]
        active += [f"{rest} == 0"] * (own.refractory > 0)
        rules = [f"{u} >= {number(own.threshold)}", *active]
        if own.prompted:
            pulses = [bit for ends in (*cell.fibers, *cell.vetoes) for bit in self._bits(*ends[:2])]
            rules.append("({})".format(_wrapped(pulses or ["1'b0"], " || ")))
        yield f"  wire {fires} = {_wrapped(rules, ' && ')};"
        if own.keeps:
            new = u
            if own.subtracted is not None:
                new = self._wire(cell.signal, "left")
                yield f"{signed} {new} = {fires} ? {u} + {number(-own.subtracted)} : {u};"
            if own.floor is not None:
                new = f"{new} < {number(own.floor)} ? {number(own.floor)} : {new}"
            if own.subtracted is None:
                new = f"{fires} ? {number(own.reset)} : {new}"
            if active:
                new = f"!({_wrapped(active, ' && ')}) ? {v} : {new}"
            yield f"{signed} {next_v} = {new};"
        if size := own.refractory.bit_length():
            left = f"{size}'d{own.refractory} : {rest} == 0 ? {rest} : {rest} - {size}'d1"
            yield f"  wire [{size - 1}:0] {next_rest} = {fires} ? {left};"

    def _cell(self, cell: WholeCell) -> Iterator[str]:
        width, a = _width(cell), self._wire(cell.signal, "a")
        total = _wrapped([_signed(-cell.threshold, width), *self._terms(cell, width)], " + ")
        yield f"  wire signed [{width - 1}:0] {a} = {total};"
        rules = [f"{a} >= 0", f"{a} < 0"]
        if cell.kind is kinds.SPIN:
            old = self._bits(cell.signal)
            sides = zip("><", old, strict=True)
            rules = [f"({a} {sign} 0 || {a} == 0 && {bit})" for sign, bit in sides]
        free = [f"!{self._bits(source, delay)[0]}" for source, delay in cell.vetoes]
        for wire, rule in zip(self._bits(cell.signal, NEWEST), rules, strict=False):
            yield f"  wire {wire} = {_wrapped([rule, *free], ' && ')};"


def _width(cell: WholeCell) -> int:
    """Enough bits for every sum of a cell, with its sign."""
    amounts = [cell.threshold, *(weight for _, _, weight in cell.fibers)]
    if own := cell.integrator:
        amounts += [own.bias, max(map(abs, own.potentials)), own.subtracted or 0]
    return sum(map(abs, amounts)).bit_length() + 1


def _signed(value: int, width: int) -> str:
    return f"{'-' * (value < 0)}{width}'sd{abs(value)}"


def _wrapped(terms: list[str], joint: str) -> str:
    lines = (joint.join(terms[k : k + _TERMS_A_LINE]) for k in range(0, len(terms), _TERMS_A_LINE))
    return f"{joint.rstrip()}\n    ".join(lines)
