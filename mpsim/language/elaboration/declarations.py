"""What several kinds of definition declare: names with sizes, `meta` and a lag."""

from typing import Any

from mpsim import limits
from mpsim.circuit.cells import as_shape
from mpsim.circuit.names import Shape
from mpsim.errors import MpsimError, located
from mpsim.language.expressions import values as v
from mpsim.language.expressions.scope import Scope
from mpsim.language.parsing import syntax as s

SIZE_HINT = "brackets in a declaration give a size, not an index"


def shape_of(declaration: s.Declaration, scope: Scope) -> Shape:
    for size in declaration.sizes:
        if isinstance(size, s.Literal) and size.value == 0:
            raise MpsimError(f"`{declaration.name}` has size 0", size.place, SIZE_HINT)
    with located(declaration.place):
        return as_shape([scope.whole(size, "a size") for size in declaration.sizes])


def as_lag(value: v.Value) -> int:
    if (lag := v.as_whole(value, "a lag")) < 0:
        raise MpsimError("a lag cannot be negative")
    limits.LAG.check(lag)
    return lag


def declare_once(seen: dict[str, s.Declaration], declaration: s.Declaration) -> None:
    if earlier := seen.get(declaration.name):
        raise MpsimError(
            f"`{declaration.name}` is already declared",
            declaration.place,
            SIZE_HINT if declaration.sizes and earlier.sizes else None,
            None if earlier is declaration else earlier.place,
        )
    seen[declaration.name] = declaration


def add_meta(meta: dict[str, Any], statement: s.Meta, scope: Scope) -> None:
    if statement.name in meta:
        raise MpsimError(f"`meta {statement.name}` is given twice", statement.place)
    meta[statement.name] = scope.evaluate(statement.value, _plain)


def _plain(value: v.Value) -> Any:
    if v.is_list(value):
        return [_plain(item) for item in v.entries(value)]
    if not (isinstance(value, str) or v.is_number(value)):
        raise MpsimError(f"`meta` holds text, numbers and lists, not {v.describe(value)}")
    return value
