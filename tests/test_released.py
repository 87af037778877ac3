"""Files that mpsim 0.1.0 saved still open, whole, and give the right results."""

import re
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import mpsim
from mpsim import models

RELEASED = Path(__file__).parent / "released"
CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]
LABELS = ["top", "left", "checks"]


@pytest.fixture(params=["as saved", "again.mp", "again.json"])
def load(request, folder):
    """Loads a released file, or the copy that today's code saves of it."""

    def load(name):
        circuit = mpsim.load(RELEASED / name)
        if request.param == "as saved":
            return circuit
        mpsim.save(circuit, request.param)
        return mpsim.load(request.param)

    return load


def pictures(height, width):
    """The patterns on which the memories were trained, with one row of +1 and -1 each."""
    row, column = np.indices((height, width)).reshape(2, -1)
    return np.where([row < 3, column < 2, (row + column) % 2 == 0], 1, -1)


def test_a_diagram_of_a_memory_has_the_units_of_its_rule(load, folder):
    x = pictures(6, 4)
    weights = (np.linalg.pinv(x) @ x)[~np.eye(24, dtype=bool)]  # the projection rule
    mpsim.draw(load("hopfield.mp"), "d.dot")
    shown = re.search(r"weight (\S+) to ([\d.]+)", (folder / "d.dot").read_text("utf-8")).groups()
    assert list(map(float, shown)) == pytest.approx([weights.min(), weights.max()], rel=0.005)


def test_flat_source_with_side_files(load):
    circuit = load("flat.mp")
    x = np.arange(24) ** 2 - 100
    trace = mpsim.Simulator(circuit).run({"x": [x], "go": [1]}, ticks=5)
    dense = [sum(((3 * i + j) % 7 - 3) * x[j] for j in range(24)) for i in range(24)]
    assert trace["dense"][1].tolist() == dense
    assert trace["sparse"][1].tolist() == [(i % 3 + 1) * x[i % 24] - i % 5 for i in range(500)]
    assert trace["later"].tolist() == [0, 0, 0, 1, 0]


def test_a_file_named_in_meta_is_copied_along(cli, folder):
    assert cli("convert", RELEASED / "flat.mp", "copy.mp").code == 0
    assert (folder / "notes.txt").read_bytes() == b"Saved beside the circuit.\n"


def test_json_with_fractions_arrays_and_meta(load):
    circuit = load("exact.json")
    meta = {"share": Fraction(2, 7), "text": "2/7", "sizes": [1, 2, 3], "author": "Zoë"}
    assert circuit.meta == meta
    for *x, stop in product((0, 1), repeat=4):
        trace = mpsim.Simulator(circuit).run({"x": [x], "stop": [stop]}, ticks=3)
        # Three weights of 1/3 reach the threshold of 1 only if none of them was rounded down.
        assert trace["all_three"].tolist() == [0, all(x) and not stop, 0]
        assert trace["y"].tolist() == [[1, 0, 1], [0, 0, 0], x]
        assert trace["half"].tolist() == [0, x[0] / 2, 0]


def test_a_compiled_machine(load):
    """It accepts the binary numbers that 3 divides."""
    circuit = load("by_three.mp")
    assert circuit.meta["lag"] == 2
    ones = np.array(list(product((0, 1), repeat=6)))
    batch = mpsim.Simulator(circuit).run_batch({"s_0": 1 - ones, "s_1": ones}, ticks=8)
    assert batch["accept"][:, 7].tolist() == [number % 3 == 0 for number in range(64)]


@pytest.mark.parametrize(
    ("name", "shape"), [("hopfield.mp", (6, 4)), ("bgn.mp", (6, 4)), ("hamming.mp", (12, 12))]
)
def test_a_memory_repairs_a_flipped_cell(load, name, shape):
    circuit, probes = load(name), pictures(*shape)
    assert (circuit.meta["labels"], circuit.meta["shape"]) == (LABELS, list(shape))
    probes[:, 5] *= -1
    results = models.recall(circuit, probes)
    assert [(r.outcome, r.match) for r in results] == [("stored", k) for k in range(3)]


def test_a_hopfield_net_keeps_its_weights(load):
    """They are 2³⁰ times the projection onto the patterns, with a diagonal of 0."""
    stored = pictures(6, 4)
    weights = np.linalg.pinv(stored) @ stored
    np.fill_diagonal(weights, 0)
    states = np.random.default_rng(0).choice([-1, 1], (5, 24))
    energies = [-state @ weights @ state / 2 for state in states]
    assert models.energy(load("hopfield.mp"), states) / 2**30 == pytest.approx(energies, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("perceptron.mp", ["yes", "yes", "no", "yes"]),  # a implies b
        ("mlp.mp", ["same", "different", "different", "same"]),
    ],
)
def test_a_classifier_knows_its_training_data(load, write, name, answers):
    circuit = load(name)
    assert models.predict(circuit, CORNERS).predictions == answers
    swapped = write("swapped.csv", "b,a\n" + "".join(f"{b},{a}\n" for a, b in CORNERS))
    assert models.predict(circuit, models.read_for(circuit, swapped)).predictions == answers


def test_a_linear_net_turns_celsius_into_fahrenheit(load):
    predictions = models.predict(load("lms.json"), [[-40], [37]]).predictions
    assert predictions == pytest.approx([-40, 98.6])
