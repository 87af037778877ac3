"""Lets objects appear as pictures in a notebook, without importing the code that draws them."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayable:
    """A notebook shows an instance as a picture. `mpsim/__init__.py` supplies `_as_svg`."""

    _as_svg: ClassVar[Callable[[Any], str | None]]

    def _repr_svg_(self) -> str | None:
        return Displayable._as_svg(self)
