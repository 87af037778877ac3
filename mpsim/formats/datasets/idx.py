"""Reads IDX files, the format of MNIST. They may be compressed with gzip."""

import gzip
import math
import re
import zlib
from pathlib import Path

import numpy as np

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place
from mpsim.support.files import accessing

_UNSIGNED_BYTES = b"\0\0\x08"


def is_idx(path: Path) -> bool:
    return bool(re.search(r"(idx\d?(-ubyte)?|ubyte)(\.gz)?\Z", path.name.lower()))


def read_idx(path: Path, first: int | None = None) -> Array:
    place = Place(str(path))
    try:
        with accessing(path), (gzip.open if path.suffix == ".gz" else open)(path, "rb") as stream:
            magic = stream.read(4)
            if len(magic) < 4 or magic[:3] != _UNSIGNED_BYTES or not 1 <= magic[3] <= 3:
                raise MpsimError("this is not an IDX file of bytes", place)
            shape = [int.from_bytes(stream.read(4)) for _ in range(magic[3])]
            shape[0] = shape[0] if first is None else min(shape[0], first)
            limits.ENTRIES.check(max(math.prod(shape), *shape), place)
            content = stream.read(math.prod(shape))
    except (EOFError, zlib.error):
        raise MpsimError("this compressed file is damaged or cut short", place) from None
    if len(content) < math.prod(shape):
        raise MpsimError("this file is shorter than its header says", place)
    return np.frombuffer(content, np.uint8).reshape(shape)


def labels_beside(images: Path, count: int) -> list[str] | None:
    """Reads the labels that belong to an image file, such as `train-labels-idx1-ubyte`, if any."""
    path = images.with_name(images.name.replace("images", "labels").replace("idx3", "idx1"))
    if path == images or not path.is_file():
        return None
    labels = read_idx(path, count)
    if labels.shape != (count,):
        raise MpsimError(
            f"this file does not have labels for all {count:,} images", Place(str(path))
        )
    return list(map(str, labels.tolist()))
