"""Image files as patterns: a dark pixel is +1."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place
from mpsim.support.files import accessing

# Only these are allowed, because Pillow runs external programs for some other formats.
_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")
_WHITE = 255
_LEAST_CONTRAST = 25  # grey levels; a smaller difference is treated as noise on a blank page


def read_image(path: Path, threshold: float | None = None) -> Array:
    """A pixel is +1 if its grey level is at most `threshold`. Black is 0 and white is 255."""
    place = Place(str(path))
    with accessing(path), path.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow's, about sizes and damaged tags
        try:
            with Image.open(stream, formats=_FORMATS) as image:
                limits.PIXELS.check(image.width * image.height, place, "shrink the image")
                _convert_transparent_colour(image)
                greys = _greys(ImageOps.exif_transpose(image))
        except Image.DecompressionBombError:
            message = f"too large: the limit is {limits.PIXELS.most:,} pixels"
            raise MpsimError(message, place) from None
        except (OSError, ValueError, SyntaxError, EOFError, TypeError):
            raise MpsimError("this image is damaged, or of an unknown kind", place) from None
    return np.where(
        greys <= (_default_threshold(greys) if threshold is None else threshold), 1, -1
    ).astype("i1")


def _convert_transparent_colour(image: Any) -> None:
    """Pillow converts 16-bit pixels to 8 bits. This does the same for the transparent colour."""
    if "transparency" in image.info and any(tile[3] == "RGB;16B" for tile in image.tile):
        image.info["transparency"] = tuple(level >> 8 for level in image.info["transparency"])


def _greys(image: Image.Image) -> Array:
    """The grey levels on a white background. A white drawing on transparency becomes black."""
    if image.mode.startswith(("I", "F")):  # white can be any number here, and Pillow would clip it
        values = np.nan_to_num(np.asarray(image), posinf=0, neginf=0).astype(float)
        clear = image.info.get("transparency")
        if clear is None and not (image.mode.startswith("I;16") and values.max() >= 2**14):
            return values * (_WHITE / (values.max() or 1))
        layers = np.dstack([values // 256, _WHITE * (values != clear)])
        image = Image.fromarray(layers.astype(np.uint8))
    coloured = image.convert("RGBA")
    paper = Image.new("RGBA", image.size, "white")
    greys = np.asarray(Image.alpha_composite(paper, coloured).convert("L"), float)
    transparency = _WHITE - np.asarray(coloured.getchannel("A"), float)
    is_white_ink = (
        greys.min() > _WHITE - _LEAST_CONTRAST and np.ptp(transparency) >= _LEAST_CONTRAST
    )
    return transparency if is_white_ink else greys


def _default_threshold(greys: Array) -> float:
    """The default threshold: mid-grey, unless the whole picture is lighter or darker than that."""
    darkest, lightest = greys.min(), greys.max()
    is_lost = not darkest < _WHITE / 2 < lightest and lightest - darkest >= _LEAST_CONTRAST
    return (darkest + lightest) / 2 if is_lost else _WHITE / 2


def png_bytes(pixels: Array) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(np.atleast_2d(pixels) <= 0).save(stream, "PNG")
    return stream.getvalue()
