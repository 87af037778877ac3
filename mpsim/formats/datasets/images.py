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

# Named, because Pillow would hand some other formats to outside programs.
_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")
_WHITE = 255
_LEAST_CONTRAST = 25  # grey levels; less is taken for the noise of a blank page


def read_image(path: Path, threshold: float | None = None) -> Array:
    """A grey level up to `threshold`, from 0 for black to 255, is dark."""
    place = Place(str(path))
    with accessing(path), path.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow's, about sizes and damaged tags
        try:
            with Image.open(stream, formats=_FORMATS) as image:
                limits.PIXELS.check(image.width * image.height, place, "shrink the image")
                _narrow_clear_colour(image)
                greys = _greys(ImageOps.exif_transpose(image))
        except Image.DecompressionBombError:
            message = f"too large: the limit is {limits.PIXELS.most:,} pixels"
            raise MpsimError(message, place) from None
        except (OSError, ValueError, SyntaxError, EOFError, TypeError):
            raise MpsimError("this image is damaged, or of an unknown kind", place) from None
    return np.where(greys <= (_middle(greys) if threshold is None else threshold), 1, -1).astype(
        "i1"
    )


def _narrow_clear_colour(image: Any) -> None:
    """Pillow reads 16-bit colours as 8-bit ones, but not the colour that is transparent."""
    if "transparency" in image.info and any(tile[3] == "RGB;16B" for tile in image.tile):
        image.info["transparency"] = tuple(level >> 8 for level in image.info["transparency"])


def _greys(image: Image.Image) -> Array:
    """As seen on white paper, on which white ink is shown black."""
    if image.mode.startswith(("I", "F")):  # Pillow would clip these, whose white may be any number
        values = np.nan_to_num(np.asarray(image), posinf=0, neginf=0).astype(float)
        clear = image.info.get("transparency")
        if clear is None and not (image.mode.startswith("I;16") and values.max() >= 2**14):
            return values * (_WHITE / (values.max() or 1))
        layers = np.dstack([values // 256, _WHITE * (values != clear)])
        image = Image.fromarray(layers.astype(np.uint8))
    coloured = image.convert("RGBA")
    paper = Image.new("RGBA", image.size, "white")
    greys = np.asarray(Image.alpha_composite(paper, coloured).convert("L"), float)
    clearness = _WHITE - np.asarray(coloured.getchannel("A"), float)
    is_white_ink = greys.min() > _WHITE - _LEAST_CONTRAST and np.ptp(clearness) >= _LEAST_CONTRAST
    return clearness if is_white_ink else greys


def _middle(greys: Array) -> float:
    """Mid-grey, unless that would lose pale ink, or ink on dark paper, altogether."""
    darkest, lightest = greys.min(), greys.max()
    is_lost = not darkest < _WHITE / 2 < lightest and lightest - darkest >= _LEAST_CONTRAST
    return (darkest + lightest) / 2 if is_lost else _WHITE / 2


def png_bytes(pixels: Array) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(np.atleast_2d(pixels) <= 0).save(stream, "PNG")
    return stream.getvalue()
