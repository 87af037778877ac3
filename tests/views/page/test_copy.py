"""The command and the test that the page offers really run, and give the page's trace."""

import json
import shlex
import shutil

import numpy as np
import pytest

import mpsim
from mpsim import models
from tests.helpers import EXAMPLES, MODELS
from tests.views.page.reader import enter, history, play, press, touch_square

pytestmark = pytest.mark.usefixtures("no_diagrams")

ENGINE = "--engine=reference"  # the others would first have to be compiled


@pytest.fixture
def view(cli, show, folder):
    shutil.copytree(MODELS.parent, folder / "demo")

    def view(*arguments):
        assert cli("view", *arguments, "-o", "page.html").code == 0
        return show()

    return view


@pytest.fixture
def check(cli, folder):
    """Runs the command. With `file`, it also pastes the test into that file's last definition."""

    def check(page, file=None, *options):
        page.click("#copy")
        command, test = page.input_value("#command"), page.input_value("#test")
        program, *arguments = shlex.split(command)
        page.evaluate(f"run.goTo({arguments[-1]} - 1)")
        expected = history(page)
        result = cli(*arguments, *(f"--watch={name}" for name in expected), "--format=json", ENGINE)
        assert (program, result.code) == ("mpsim", 0), result.err
        signals = json.loads(result.out)["signals"]
        for name, values in expected.items():
            np.testing.assert_allclose(signals[name], values, atol=1e-9, err_msg=name)
        if file:
            head, _, tail = (folder / file).read_text(encoding="utf-8").rpartition("}")
            (folder / file).write_text(f"{head}\n{test}\n}}{tail}", encoding="utf-8")
            result = cli("test", file, ENGINE, *options)
            assert (result.code, "from the page" in result.out) == (0, True), (test, result)
        return command, test

    return check


def test_numbers_and_parameters(view, check):
    page = view(file := "demo/basics/accumulator.mp", "--set", "n=2 * 3", "-i", "go=1")
    enter(page, "b", 40)
    press(page, *">>>>>>")
    command, test = check(page, file)
    assert command.startswith(f'mpsim run {file} --set "n=2 * 3" -i b=40,40,')
    assert "total: [0, 0, 0, 0, 0, 0, 40]" in test


def test_logic_has_each_answer_in_the_column_of_its_input(view, check):
    page = view(file := "demo/logic/alu.mp")
    enter(page, "a", 5)
    enter(page, "b", 3)
    assert "y: [8" in check(page, file)[1]


def test_a_word(view, check):
    page = view(file := "demo/machines/ends_in_abb.mp")
    page.fill("#word", "babb")
    command, test = check(page, file)
    assert command == f"mpsim run {file} --word babb --ticks 6"
    assert "accept: 000001" in test
    page = view("--regex", "a*.", "--alphabet", "a$")
    press(page, *"12")
    check(page)


@pytest.mark.parametrize("train", [models.hopfield, models.hamming])
def test_a_probe(view, check, train):
    mpsim.save(train(models.read_patterns(MODELS / "letters.txt")), "net.mp")
    touch_square(page := view("net.mp"), 0, 0, (7, 7))
    play(page)
    check(page, "net.mp")


def test_a_drawn_board(view, check):
    touch_square(page := view(file := "demo/std/life.mp"), 3, 3, (8, 8))
    press(page, *">>>")
    check(page, file)


ODD = """circuit odd {
  input "it's $a", r[2], x real; output "if", z = y
  cell "if" error 0.3; cell y[1] linear; cell held
  "it's $a", r, held -> "if"; x -> y weight 1/3
}"""


def test_odd_names_real_numbers_noise_and_random_inputs(view, check, write):
    page = view(write("my odd.mp", ODD), "-i", "r=random:0.4", "--seed", 7, "--stuck", "held=1")
    press(page, *">>>>")
    assert '"my odd.mp" -i r=random:0.4 --stuck held=1 --seed 7' in check(page)[0]
    page = view("my odd.mp", "-i", "r=random:0.4", "--seed", 7)
    press(page, *">>1")
    enter(page, "x", "-1e-7")
    press(page, *">>>")
    check(page, "my odd.mp", "--seed", 7)


def test_a_changed_threshold_is_named_and_gives_the_test_of_the_changed_file(view, check, write):
    page = view(write("c.mp", "circuit c { input a; output y; cell y threshold 2; a -> y }"))
    press(page, *"1>")
    enter(page, "threshold", 1)
    write("c.mp", "circuit c { input a; output y; cell y threshold 1; a -> y }")
    assert "y: 01" in check(page, "c.mp")[1]
    assert "the threshold of y from 2 to 1" in page.inner_text("#copy-notes")


def test_the_page_does_not_name_folders_outside_the_current_one(cli, folder):
    file = EXAMPLES["basics/scaler.mp"]
    assert cli("view", file, "--include", file.parent, "-o", "page.html").code == 0
    assert file.parent.parent.as_posix() not in (folder / "page.html").read_text(encoding="utf-8")
