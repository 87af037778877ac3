"""mpsim: a discrete-event simulator for neural circuits.

`__init__.pyi` lists the public names. Each is imported on first use, so that a command starts fast.
"""

import lazy_loader

from mpsim.support.display import Displayable


def _picture(subject):
    from mpsim.views.notebook import picture

    return picture(subject)


def load_ipython_extension(shell):
    """IPython calls this for `%load_ext mpsim`."""
    from mpsim.cli.magic import register

    register(shell)


# The views import circuits, machines and traces, so those must not import the views.
Displayable._as_svg = _picture

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
