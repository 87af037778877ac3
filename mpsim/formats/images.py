"""Image files as patterns: a dark pixel is +1."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from mpsim import limits
from mpsim.circuit.exact import Array
from mpsim.errors import MpsimError, Place
from mpsim.files import accessing

# Named, because Pillow would hand some other formats to outside programs.
_FORMATS = ("PNG", "PPM", "BMP", "GIF", "JPEG", "TIFF", "WEBP")


def read_image(path: Path) -> Array:
    place = Place(str(path))
    with accessing(path), path.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        try:
            with Image.open(stream, formats=_FORMATS) as image:
                limits.PIXELS.check(image.width * image.height, place)
                return np.where(_lightness(ImageOps.exif_transpose(image)) < 0.5, 1, -1).astype(
                    np.int8
                )
        except Image.DecompressionBombError:
            raise MpsimError(
                f"too large: the limit is {limits.PIXELS.most:,} pixels", place
            ) from None
        except (OSError, ValueError, SyntaxError, EOFError):
            raise MpsimError("this image is damaged, or of an unknown kind", place) from None


def _lightness(image: Image.Image) -> Array:
    """From 0 to 1, as seen on white paper."""
    if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8
        return np.asarray(image) / 65535
    paper = Image.new("RGBA", image.size, "white")
    return np.asarray(Image.alpha_composite(paper, image.convert("RGBA")).convert("L")) / 255
