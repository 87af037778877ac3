"""mpsim: a discrete-event simulator for neural circuits.

`__init__.pyi` lists the public names. Each is imported on first use, so that a command starts fast.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
