"""One tick of a group, in vector instructions. Importing this module imports numba.

It is `kinds.integrate` without branches. It is written for LLVM directly, because the same loop
in Python compiles to slower code, and takes much longer to compile.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils
from numba.np import numpy_support

from mpsim.circuit.kinds import VETO
from mpsim.engines.event.potentials.forms import FORMS, GROUP, PAIR, Form
from mpsim.engines.event.potentials.layout import (
    CHANGED,
    COLUMNS,
    FIRED,
    MAY_FIRE,
    MOVED,
    SETTINGS,
    TOO_LARGE,
)
from mpsim.engines.event.potentials.pairs import LOW_BITS, LOW_MASK

_REGISTER = 32  # bytes
_WORD, _INDEX = ir.IntType(64), ir.IntType(32)


def _operator(on_ints: str, on_floats: str = "") -> Callable[[Any, Any], "_Lanes"]:
    def apply(self: "_Lanes", other: Any) -> "_Lanes":
        builder, operands = self.builder, (self.value, self.like(other).value)
        if on_ints[0].isalpha():
            return self.new(getattr(builder, on_floats if self.is_float else on_ints)(*operands))
        compare = builder.fcmp_ordered if self.is_float else builder.icmp_signed
        return self.new(compare(on_ints, *operands))

    return apply


class _Lanes:
    """A vector in the code that is being generated. A plain number stands for one in each lane."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value, self.count = builder, value, value.type.count
        self.is_float = value.type.element == ir.DoubleType()

    def new(self, value: Any) -> "_Lanes":
        return _Lanes(self.builder, value)

    def like(self, other: Any) -> "_Lanes":
        return (
            other if isinstance(other, _Lanes) else self.new(self.value.type([other] * self.count))
        )

    __add__, __sub__ = _operator("add", "fadd"), _operator("sub", "fsub")
    __mul__ = _operator("and_", "fmul")  # a whole factor is 0 or 1, and is given as 0 or -1
    __and__, __or__, __rshift__ = _operator("and_"), _operator("or_"), _operator("ashr")
    __ge__, __gt__, __lt__, equals = (_operator(sign) for sign in (">=", ">", "<", "=="))

    def __invert__(self) -> "_Lanes":
        return self.new(self.builder.not_(self.value))

    def __abs__(self) -> "_Lanes":
        return self.where(self > 0, self.like(0) - self)

    def where(self, mask: "_Lanes", otherwise: Any) -> "_Lanes":
        return self.new(self.builder.select(mask.value, self.value, self.like(otherwise).value))

    def first_in_all(self) -> "_Lanes":
        zeros = ir.VectorType(_INDEX, self.count)(None)
        return self.new(self.builder.shuffle_vector(self.value, self.value, zeros))


class _Pairs:
    """The same for the numbers of `pairs.py`."""

    def __init__(self, high: _Lanes, low: _Lanes) -> None:
        self.high, self.low = high, low

    def __add__(self, other: "_Pairs") -> "_Pairs":
        low = self.low + other.low
        return _Pairs(self.high + other.high + (low >> LOW_BITS), low & LOW_MASK)

    def __mul__(self, other: "_Pairs") -> "_Pairs":
        return _Pairs(self.high * other.high, self.low * other.high)

    def __ge__(self, other: "_Pairs") -> _Lanes:
        return (self.high > other.high) | self.high.equals(other.high) & (self.low >= other.low)

    def __gt__(self, other: "_Pairs") -> _Lanes:
        return ~(other >= self)

    def equals(self, other: "_Pairs") -> _Lanes:
        return self.high.equals(other.high) & self.low.equals(other.low)

    def where(self, mask: _Lanes, otherwise: "_Pairs") -> "_Pairs":
        return _Pairs(self.high.where(mask, otherwise.high), self.low.where(mask, otherwise.low))

    def first_in_all(self) -> "_Pairs":
        return _Pairs(self.high.first_in_all(), self.low.first_in_all())


class _Cells:
    """Reads and writes the numbers of some cells, a vector at a time."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        self.context, self.builder, self.types = context, builder, signature.args[0]
        self.groups, self.first, self.end, self.is_checked, self.still = arguments
        self.form = FORMS[0]
        self._fields: dict[str, Any] = {}
        self._uniform: dict[str, Any] = {}
        self._words: dict[int, Any] = {}
        self.go_to(self.first)

    def go_to(self, group: Any) -> None:
        """Reads the group's SETTINGS now, as LLVM would read them again after each store."""
        builder = self.builder
        number = builder.load(builder.gep(self._data("settings_of"), [group]))
        record = builder.gep(self._data("settings"), [builder.zext(number, _WORD)])
        for name, (dtype, offset, *_) in (SETTINGS.fields or {}).items():
            pointer = cgutils.get_record_member(builder, record, offset, self._type(dtype))
            self._fields[name] = builder.load(pointer)

    def each_vector(self, form: Form, rule: Callable[["_Cells"], None], is_uniform: bool) -> None:
        """Generates a loop over the groups."""
        builder, self.form, self._uniform = self.builder, form, {}
        # With AVX2, the mask of one register is far quicker to read than that of several. But the
        # whole rule also has narrower numbers, which should fill a register too.
        self.lanes = _REGISTER // form.potential.base.itemsize if rule is _simple_rule else 16
        self.lane, self._words = _WORD(0), {}
        self.go_to(self.first)
        if is_uniform:
            self._uniform = {name: self.setting(name).first_in_all() for name in COLUMNS}
        with cgutils.for_range(builder, self.end, self.first) as groups:
            if not is_uniform:
                self.go_to(groups.index)
            with cgutils.for_range(builder, _WORD(GROUP // self.lanes)) as vectors:
                self.lane = builder.mul(vectors.index, _WORD(self.lanes))
                self.position = builder.add(builder.mul(groups.index, _WORD(GROUP)), self.lane)
                rule(self)
            for result, word in self._words.items():
                row = builder.mul(self._array("run_end").nitems, _WORD(result))
                entry = builder.gep(self._data("results"), [builder.add(row, groups.index)])
                builder.store(builder.load(word), entry)

    def report(self, result: int, mask: _Lanes) -> None:
        """Shifts the mask into the group's word for this result."""
        builder = self.builder
        word = self._words[result] = cgutils.alloca_once(builder, _WORD)
        bits = builder.zext(builder.bitcast(mask.value, ir.IntType(self.lanes)), _WORD)
        earlier = builder.lshr(builder.load(word), _WORD(self.lanes))
        builder.store(builder.or_(earlier, builder.shl(bits, _WORD(GROUP - self.lanes))), word)

    @property
    def _floats(self) -> Any:
        return ir.VectorType(ir.DoubleType(), self.lanes)

    def _array(self, name: str) -> Any:
        index = self.types.fields.index(name)
        array = self.builder.extract_value(self.groups, index)
        return self.context.make_array(self.types[index])(self.context, self.builder, array)

    def _data(self, name: str) -> Any:
        return self._array(name).data

    def _vector(self, data: Any, index: Any, width: int = 1) -> Any:
        vector = ir.VectorType(data.type.pointee, width * self.lanes)
        return self.builder.bitcast(self.builder.gep(data, [index]), vector.as_pointer())

    def _type(self, dtype: np.dtype) -> Any:
        return self.context.get_data_type(numpy_support.from_dtype(dtype.base))

    def field(self, name: str) -> Any:
        return self._fields[name]

    def flag(self, name: str) -> Any:
        return cgutils.is_true(self.builder, self._fields[name])

    def spread(self, number: Any) -> _Lanes:
        first = self.builder.insert_element(self._floats(None), number, _INDEX(0))
        return _Lanes(self.builder, first).first_in_all()

    def _load(self, data: Any, index: Any) -> _Lanes:
        return _Lanes(self.builder, self.builder.load(self._vector(data, index), align=1))

    def read(self, name: str) -> _Lanes:
        return self._load(self._data(name), self.position)

    def write(self, name: str, lanes: _Lanes) -> None:
        self.builder.store(lanes.value, self._vector(self._data(name), self.position), align=1)

    def take(self, name: str) -> _Lanes:
        """Reads, and leaves 0."""
        lanes = self.read(name)
        self.write(name, lanes.like(0))
        return lanes

    def setting(self, name: str) -> Any:
        if self._uniform:
            return self._uniform[name]
        dtype, builder = COLUMNS[name] or self.form.potential, self.builder
        start = builder.gep(self._data("columns"), [self.field(name)])
        column = builder.bitcast(start, self._type(dtype).as_pointer())
        first = self._load(column, self.lane)
        if dtype != PAIR:
            return first
        return _Pairs(first, self._load(column, builder.add(self.lane, _WORD(GROUP))))

    @property
    def _v_names(self) -> list[str]:
        if self.form.potential == PAIR:
            return ["high_v", "low_v"]
        return ["float_v" if self.form.potential.kind == "f" else "small_v"]

    def read_v(self) -> Any:
        found = [self.read(name) for name in self._v_names]
        return _Pairs(*found) if len(found) == 2 else found[0]

    def write_v(self, v: Any) -> None:
        halves = [v.high, v.low] if isinstance(v, _Pairs) else [v]
        for name, lanes in zip(self._v_names, halves, strict=True):
            self.write(name, lanes)

    def take_total(self) -> Any:
        """The sum of this tick's pulses, in the type and the unit of the potential."""
        builder = self.builder
        if self.form.total == PAIR:
            at = builder.mul(self.position, _WORD(2))
            pointer = self._vector(self._data("pair_total"), at, 2)
            both, indices = builder.load(pointer, align=1), ir.VectorType(_INDEX, self.lanes)
            builder.store(both.type(None), pointer, align=1)
            halves = (indices(list(range(half, 2 * self.lanes, 2))) for half in (0, 1))
            return _Pairs(*(_Lanes(builder, builder.shuffle_vector(both, both, h)) for h in halves))
        if self.form.total.kind == "f":
            total = self.take("float_total").value
        elif self.form.potential.kind == "f":
            total = builder.sitofp(self.take("short_total").value, self._floats)
        else:
            short = self.take("short_total").value
            return _Lanes(builder, builder.sext(short, ir.VectorType(_INDEX, self.lanes)))
        result = cgutils.alloca_once(builder, self._floats)
        builder.store(total, result)
        with builder.if_then(self.flag("divides"), likely=False):
            # An empty instruction, without which LLVM does the slow division in either case.
            builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
            builder.store(builder.fdiv(total, self.setting("divisor").value), result)
        return _Lanes(builder, builder.load(result))


def _simple_rule(cells: _Cells) -> None:
    total, setting = cells.take_total(), cells.setting
    u = cells.read_v() * setting("kept") + setting("bias") + total
    fires = u >= setting("least")
    cells.write_v(setting("reset").where(fires, u))
    cells.report(FIRED, fires)


def _whole_rule(cells: _Cells) -> None:
    total, setting = cells.take_total(), cells.setting
    v, rest, carried = cells.read_v(), cells.read("rest"), cells.take("carried")
    least, floor, prompted = setting("least"), setting("floor"), setting("prompted")
    is_open = rest.equals(0) & (carried < VETO)
    u = v * setting("kept") + setting("bias") + total
    fires = (u >= least) & is_open & (carried >= prompted)
    left = (u + setting("minus_threshold")).where(fires, u)
    left = floor.where(floor > left, left)
    new_v = setting("reset").where(fires & setting("subtract").equals(0), left).where(is_open, v)
    new_rest = setting("refractory").where(fires, (rest - 1).where(rest > 0, 0))
    cells.write_v(new_v)
    cells.write("rest", new_rest)
    cells.report(FIRED, fires)

    with cells.builder.if_then(cells.is_checked):
        rest_changed = ~new_rest.equals(rest)
        changed = moved = ~new_v.equals(v) | rest_changed
        if cells.form.potential == PAIR:
            fits = abs(new_v.high) < int(cells.form.limit) >> LOW_BITS
        elif not v.is_float:
            fits = abs(new_v) < int(cells.form.limit)
        else:
            fits = abs(new_v) < cells.spread(cells.field("limit"))
            fits &= (abs(total) < np.inf) | ~is_open
            moved = (abs(new_v - v) > cells.spread(cells.still) * abs(new_v)) | rest_changed
        cells.report(MAY_FIRE, (new_v >= least) & prompted.equals(0))
        cells.report(CHANGED, changed)
        cells.report(MOVED, moved)
        cells.report(TOO_LARGE, ~fits)


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    cells = _Cells(context, builder, signature, arguments)
    is_simple = builder.and_(cells.flag("is_simple"), builder.not_(cells.is_checked))
    is_uniform, done = cells.flag("is_uniform"), builder.append_basic_block()
    switch, blocks = builder.switch(cells.field("form"), done), {}
    for case, form in enumerate(FORMS):
        types = form.potential, form.total
        if types not in blocks:
            blocks[types] = builder.append_basic_block()
            builder.position_at_end(blocks[types])
            with builder.if_else(is_simple) as (if_simple, if_not):
                with if_simple, builder.if_else(is_uniform) as (if_uniform, if_mixed):
                    with if_uniform:
                        cells.each_vector(form, _simple_rule, is_uniform=True)
                    with if_mixed:
                        cells.each_vector(form, _simple_rule, is_uniform=False)
                with if_not:
                    cells.each_vector(form, _whole_rule, is_uniform=False)
            builder.branch(done)
        switch.add_case(case, blocks[types])
    builder.position_at_end(done)


def _update_run(
    _typing: Any, groups: Any, first: Any, end: Any, is_checked: Any, still: Any
) -> Any:
    """Does one tick of the groups from `first` up to `end`, which must belong to one run.

    Of the `results`, only FIRED is valid unless `is_checked`.
    """
    return numba.void(groups, numba.int64, numba.int64, numba.boolean, numba.float64), _generate


update_run: Any = extending.intrinsic(_update_run)


def _add_pair(_typing: Any, totals: Any, _at: Any, weights: Any, _fiber: Any, _sign: Any) -> Any:
    """`totals[at] += sign * weights[fiber]` for both halves at once. The sign is 1 or -1."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def pair(k: int) -> Any:
            data = context.make_array(signature.args[k])(context, builder, arguments[k]).data
            pairs = builder.bitcast(data, ir.VectorType(_WORD, 2).as_pointer())
            return builder.gep(pairs, [arguments[k + 1]])

        total, weight = builder.load(pair(0), align=1), builder.load(pair(2), align=1)
        is_negative = builder.icmp_signed("<", arguments[4], _WORD(0))
        result = builder.select(is_negative, builder.sub(total, weight), builder.add(total, weight))
        builder.store(result, pair(0), align=1)

    return numba.void(totals, numba.int64, weights, numba.int64, numba.int64), generate


add_pair: Any = extending.intrinsic(_add_pair)
