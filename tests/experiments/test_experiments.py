"""The figures that independent NumPy calculations gave, within sampling error."""

from statistics import median

import numpy as np
import pytest
from PIL import Image

from mpsim.experiments import learners, memories, mnist


def report(cli, name):
    result = cli("experiment", name)
    assert result.code == 0
    return [" ".join(line.split()) for line in result.out.splitlines()]


def test_the_rotation_and_exercise_2(cli):
    assert {"-1 0 0", "0 1 0", "0 0 -1", "(1, 1, 1) recalls (-1, 1, -1)"} <= set(
        report(cli, "rotation")
    )
    rows = {
        "2.5 1.5 -0.5 -1.5",
        "2.5 1.5 -0.5 0.5",
        "2.5 1.5 1.5 0.5",
        "(0.5, 0.5, 0.5, 0.5) recalls (1, 2, 3)",
    }
    assert rows <= set(report(cli, "exercise2"))


def test_the_perceptrons_worked_example(cli):
    _, example, and_, nand, xor, fixed = report(cli, "perceptron")
    assert example.endswith("w = (-1.9, 0.1), threshold 0.05")
    assert and_.endswith("epoch 8, w = (4.1, 2.1), threshold 6.05")
    assert nand.endswith("epoch 3, w = (-1.9, -1.9), threshold -1.95")
    assert "no clean pass" in xor
    assert "no clean pass" in fixed


def test_the_letters(cli):
    assert any(line.startswith("hebb, 2 letters 100% 100%") for line in report(cli, "exercise3"))
    assert any(line.startswith("7 letters 100% 100%") for line in report(cli, "exercise4"))


@pytest.mark.parametrize(
    ("variant", "solved", "steps"),
    [
        ("as printed", 144, 1686),
        ("as printed, momentum 0.9", 173, 287),
        ("true gradient", 135, 2580),
        ("true gradient, momentum 0.9", 195, 625),
    ],
)
def test_exercise_5(variant, solved, steps):
    found = learners.xor_steps(learners.XOR_VARIANTS[variant], range(200))
    deviation = (2 * solved * (1 - solved / 200)) ** 0.5  # of the difference of two such counts
    assert abs(len(found) - solved) < 3 * deviation
    assert median(found) == pytest.approx(steps, rel=0.25)


@pytest.mark.parametrize(
    ("load", "overlap", "margin"),
    [
        (0.10, 0.998, 0.003),
        (0.14, 0.956, 0.04),
        (0.15, 0.918, 0.05),
        (0.18, 0.713, 0.06),
        (0.20, 0.536, 0.06),
    ],
)
def test_capacity(load, overlap, margin):
    assert memories.mean_overlap(load, seed=0) == pytest.approx(overlap, abs=margin)


def test_decay_is_graceful():
    whole, half, most, every = memories.overlaps_after_cuts([0, 0.5, 0.9, 1.1], seed=0)
    assert whole >= half > 0.99 > most
    assert every == pytest.approx(0.8)  # without fibers, the probe stays as it is


def test_the_thought_experiment(cli):
    hopfield, hebb, literal, cd = report(cli, "thought")[-4:]
    assert ": 0 stable" in hopfield
    assert ": 0 stable" in hebb
    assert "3 stable, and 0 of 48" in literal
    assert "holds 3 of 3 patterns: 3 stable, and 48 of 48" in cd


@pytest.fixture(scope="module")
def digits():
    return mnist.load_digits()


@pytest.mark.parametrize(
    ("model", "count", "wrong", "exact"),
    [
        ("BGN, Hebb", 100, (0.11, 0.14), (0, 0)),
        ("BGN, CD at amplitude 1", 10, (0.2, 0.201), (0, 0)),
        ("BGN, CD", 100, (0, 0.001), (0.95, 1)),
        ("BGN, ridge", 100, (0, 0.001), (0.95, 1)),
        ("Hopfield, projection", 100, (0, 0.005), (0.88, 1)),
        ("Hopfield, projection", 300, (0.15, 0.18), (0, 0)),
        ("Hamming", 100, (0, 0.001), (0.97, 1)),
    ],
)
def test_mnist(digits, model, count, wrong, exact):
    found = mnist.score(mnist.MODELS[model](digits[:count]), digits[:count], seed=0)
    assert wrong[0] <= found[0] <= wrong[1]
    assert exact[0] <= found[1] <= exact[1]


def test_the_picture_ends_in_the_stored_digits(cli, digits, folder):
    np.save("digits.npy", digits[:10])
    assert cli("experiment", "mnist", "--data", "digits.npy", "-o", "m.png").code == 0
    pixels = np.asarray(Image.open("m.png")) < 128
    settled, stored = pixels[-92:, -184:-92], pixels[-92:, -92:]
    assert stored.sum() == 9 * (digits[5] > 0).sum()
    assert np.array_equal(settled, stored)
