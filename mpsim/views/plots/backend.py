"""Imports Matplotlib, even if MPLBACKEND names a backend that is not installed.

Jupyter sets that variable for every program that it starts, also in other environments. mpsim only
writes files, and so needs no backend.
"""

import os
import sys
from contextlib import suppress

_backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
try:
    from matplotlib import colormaps, rcParams
    from matplotlib.figure import Figure
    from matplotlib.style import context as style_context
    from matplotlib.ticker import MaxNLocator
finally:
    if _backend:
        os.environ["MPLBACKEND"] = _backend

if _backend:
    with suppress(ValueError):  # the caller's own plots still get that backend, if it exists
        rcParams["backend"] = _backend

__all__ = ["Figure", "MaxNLocator", "colormaps", "style_context"]
