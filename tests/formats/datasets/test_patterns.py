import gzip

import numpy as np
import pytest
from PIL import Image

from mpsim.models import read_patterns, read_samples
from tests.helpers import refusal

PICTURES = np.array([[[1, -1, 1], [-1, 1, -1]], [[1, 1, 1], [-1, -1, 1]]])
ROWS = PICTURES.reshape(2, 6).tolist()


@pytest.mark.parametrize(
    ("name", "text", "labels"),
    [
        ("p.csv", "1,-1,1,-1,1,-1\n1,1,1,-1,-1,1", None),
        ("p.csv", "\ufeffa;b;c;d;e;f\r\n1;0;1;0;1;0\r\n\r\n1;1;1;0;0;1\r\n", None),
        ("p.csv", "V,+1,-1,1,-1,1,-1\nW,1.0,1,1,-1,-1,1\n", ["V", "W"]),
        ("p.csv", "a,b,c,d,e,f,label\n1,0,1,0,1,0,7\n1,1,1,0,0,1,8\n", ["7", "8"]),
        ("p.txt", "1 0 1 0 1 0\n1 1 1 0 0 1\n", None),
        ("p.txt", "#.#\n.#.\n\n###\n..#\n", None),
        ("p.txt", "\ufeffV:\r\n# . #\r\n. # .\r\n\r\n\r\nthe W\r\n# # #\r\n. . #", ["V", "the W"]),
        ("p.txt", "X\nXOX\nOXO\n\nO\nXXX\nOOX\n", ["X", "O"]),
        ("p.txt", "* *\n *\n\n***\n  *\n", None),
        ("p.txt", "101\n010\n\n111\n001\n", None),
        ("p.txt", "1 0 1\n0 1 0\n\n1 1 1\n0 0 1\n", None),
    ],
)
def test_tables_and_text_art(write, name, text, labels):
    found = read_patterns(write(name, text))
    assert (found.values.tolist(), found.labels) == (ROWS, labels)


def test_arrays_images_and_idx_files(write, folder):
    np.save("p.npy", PICTURES > 0)
    header = b"\0\0\x08\x03" + b"".join(n.to_bytes(4) for n in PICTURES.shape)
    pixels = header + np.where(PICTURES > 0, 128, 127).astype(np.uint8).tobytes()
    write("t-images-idx3-ubyte", pixels), write("t-images-idx3-ubyte.gz", gzip.compress(pixels))
    write("t-labels-idx1-ubyte", b"\0\0\x08\x01\0\0\0\x02\x07\x08")
    (
        write("images/a.pbm", "P1\n3 2\n1 0 1\n0 1 0\n"),
        write("images/.hidden.png", ""),
        write("images/README", ""),
    )
    black_on_glass = np.zeros((2, 3, 4), np.uint8)
    black_on_glass[..., 3] = 255 * (PICTURES[1] > 0)
    Image.fromarray(black_on_glass).save("images/b.PNG")
    for name, labels in [
        ("p.npy", None),
        ("t-images-idx3-ubyte", ["7", "8"]),
        ("t-images-idx3-ubyte.gz", None),
        ("images", ["a", "b"]),
    ]:
        found = read_patterns(name)
        assert (found.values.tolist(), found.shape, found.labels) == (ROWS, (2, 3), labels)
        assert read_patterns(name, first=1).values.tolist() == ROWS[:1]
    Image.fromarray(np.where(PICTURES[0] > 0, 9_000, 60_000).astype(np.uint16)).save("deep.png")
    assert read_patterns("deep.png").values.tolist() == ROWS[:1]
    assert read_samples("t-images-idx3-ubyte").targets.tolist() == [[7], [8]]


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("p.csv", "1,0,1\n1,0\n1,1,1\n", 2, "2 fields"),
        ("p.csv", "1,0,1\n1,0.5,1\n", 2, "0.5 is not binary"),
        ("p.csv", "1,-1,-1\n1,0,1\n", 2, "0 is not binary"),
        ("p.csv", "1,0,1\n1,,1\n", 2, "missing"),
        ("p.csv", "?,0,1\n1,0,1\n", 1, "missing"),
        ("p.csv", "1,0,1\n1,x,1\n", 2, "`x` is not a number"),
        ("p.txt", "#.#\n.#\n", 2, "2 marks"),
        ("p.txt", "#.#\n.#.\n\n##\n..\n", 4, "2 x 2, and the first is 2 x 3"),
        ("p.txt", "#.#\n.e.\n", 2, "`e` is neither"),
        ("p.txt", "#e#\n.#.\n", 1, "`e` is neither"),
        ("p.txt", "\n", 0, "no patterns"),
        ("p.png", "junk", 0, "damaged"),
        ("p.pbm", "P4\n100000 100000\n", 0, "too large"),
        ("p-idx3-ubyte", b"\0\0\x08\x03\0\0\0\x02\0\0\0\x02\0\0\0\x02\xff", 0, "shorter"),
        ("p-idx3-ubyte", b"\0\0\x08\x03" + b"\xff" * 12, 0, "too large"),
        ("p-idx3-ubyte.gz", gzip.compress(b"\0\0\x08\x03" + bytes(range(200)))[:14], 0, "damaged"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_patterns_name_the_row_or_the_cause(write, name, content, line, cause):
    error = refusal(read_patterns, write(name, content))
    assert cause in str(error)
    assert error.place.line == line


def test_a_threshold_cuts_greys_in_two(write):
    assert read_patterns(write("p.csv", "0,200,127"), threshold=127).values.tolist() == [
        [-1, 1, -1]
    ]
