"""Telling the header from the data."""

import pytest

from mpsim import models


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (",0,1,2\n0,5,6,7\n1,8,9,1\n", 2),
        ("0,1,2,3,4,5\n" + "1,0,1,0,1,1\n" * 2, 2),
        ("0,1,2\n" + "1.0,2.5,3.0\n" * 4, 4),
        ("0,1,2\n1,1,3\n2,1,4\n", 3),
        ("400,500,class\n0.1,0.2,a\n0.8,0.9,b\n", 2),
        ("400,500,kind\n" + "0.1,0.2,a\n0.8,0.9,b\n" * 2, 4),
        ("1,2,label\n3,4,label\n5,6,other\n", 3),
        ("Iris data,2024,\nx,y,c\n1,2,a\n3,4,b\n", 2),
        ("Run 7, by day\nx,y\n1,2\n3,4\n", 2),
        ("0x1,0x2\n3,4\n", 2),
        ("1 2 \n3 4\n", 2),
    ],
)
def test_the_header_is_told_from_the_data(write, text, rows):
    assert len(models.read_samples(write("a.csv", text))) == rows


def test_no_column_or_row_is_lost_to_a_header(write):
    assert models.read_samples(write("a.csv", "u,v,\n0,1,7\n1,1,8\n")).targets.tolist() == [
        [7],
        [8],
    ]
    labels = models.read_patterns(write("a.csv", "cat,1,0\nname,0,1\nfox,1,1\n")).labels
    assert labels == ["cat", "name", "fox"]
    assert models.read_patterns(write("a.txt", "10\n#.\n.#\n\n11\n##\n..\n")).labels == ["10", "11"]
