"""Images as patterns and as samples."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from mpsim import models
from mpsim.models import read_patterns

INK = np.array([[1, 1, 1], [0, 1, 0]], bool)


def paint(name, ink, paper, mode="L"):
    pixels = np.where(INK[..., None], np.atleast_1d(ink), np.atleast_1d(paper)).astype(np.uint8)
    Image.frombytes(mode, (3, 2), pixels.tobytes()).save(name)


@pytest.mark.parametrize(
    ("ink", "paper", "mode", "threshold"),
    [
        (150, 255, "L", None),
        (0, 90, "L", None),
        ((255, 165, 0), (255, 255, 255), "RGB", None),
        ((255, 255, 255, 255), (0, 0, 0, 0), "RGBA", None),
        (240, 250, "L", 245),
    ],
)
def test_pale_ink_is_ink(folder, ink, paper, mode, threshold):
    paint("T.png", ink, paper, mode)
    assert np.array_equal(
        models.read_patterns("T.png", threshold=threshold).values[0] > 0, INK.ravel()
    )


def test_blank_equal_and_left_out_pictures_get_a_warning(cli, write):
    write("d/C.heic", "")
    paint("d/A.png", 250, 255)
    paint("d/B.png", 255, 255)
    messages = cli("train", "hopfield", "d", "-o", "net.mp").err
    assert all(text in messages for text in ("C.heic", "`A` and `B` are the same", "one colour"))


def test_a_learner_takes_pictures_sorted_into_folders(cli, write, folder):
    for name, ink, paper in (("T", 0, 255), ("not T", 255, 0)):
        (folder / "d" / name).mkdir(parents=True)
        paint(f"d/{name}/1.png", ink, paper)
    assert cli("train", "perceptron", "d", "-o", "net.mp").code == 0
    assert cli("predict", "net.mp", "d/not T/1.png").out == "not T\n"
    assert "in each set" in cli("train", "perceptron", "d", "-o", "net.mp", "--holdout", 0.5).err
    cli("train", "perceptron", write("t.csv", "1,1,1,0,1,0,T\n0,0,0,1,0,1,U\n"), "-o", "net.mp")
    assert "not trained on pictures" in cli("predict", "net.mp", "d/T/1.png").err


@pytest.mark.parametrize("white", [np.uint16(4095), np.float32(1)])
def test_a_deep_image_has_its_own_white(folder, white):
    Image.fromarray(~INK * white).save("T.tiff")
    assert np.array_equal(models.read_patterns("T.tiff").values[0] > 0, INK.ravel())


def png_row(depth, levels, clear, channels):
    """One row of grey pixels, of which one level is transparent, as the PNG standard has it."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    def sample(level):
        return level if depth == 8 else level * 256 + 7

    header = struct.pack(">IIBBBBB", len(levels), 1, depth, channels - 1, 0, 0, 0)
    row = b"".join(sample(level).to_bytes(depth // 8) * channels for level in levels)
    parts = b"IHDR" + header, b"tRNS" + sample(clear).to_bytes(2) * channels, b"IDAT" + zlib.compress(b"\0" + row), b"IEND"  # fmt: skip
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("depth", [8, 16])
@pytest.mark.parametrize("ink", [40, 255])
def test_a_transparent_background_is_blank_at_any_depth(write, depth, channels, ink):
    found = read_patterns(write("p.png", png_row(depth, [ink, 0, 0], 0, channels)))
    assert found.values.tolist() == [[1, -1, -1]]


def test_a_threshold_means_the_same_grey_at_16_bits(folder):
    Image.fromarray(np.array([[20, 90, 150]], np.uint16) * 257).save("p.png")
    assert read_patterns("p.png", threshold=100).values.tolist() == [[1, 1, -1]]
