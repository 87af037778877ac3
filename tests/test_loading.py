"""The functions that load and save a design, and the options that they share."""

import os

import pytest

import mpsim
from tests.helpers import SCALER, refusal
from tests.machines.languages import assert_language

READERS = [mpsim.load, mpsim.load_machine, mpsim.load_design, mpsim.check_file, mpsim.run_tests]


def test_a_design_is_loaded_as_what_it_is(write):
    assert isinstance(mpsim.load_design(SCALER), mpsim.Circuit)
    assert_language(mpsim.load_design(write("a.regex", "a*b")), "a*b")
    assert_language(mpsim.load_design(regex=".b", alphabet="ab"), "[ab]b")
    assert_language(mpsim.load_design(regex="a+b", notation="textbook"), "a|b")


def test_one_of_a_file_and_an_expression_is_needed():
    assert "either a file or `regex`" in str(refusal(mpsim.load_design))
    assert "either a file or `regex`" in str(refusal(mpsim.load_design, SCALER, regex="a"))


@pytest.mark.parametrize("function", READERS)
def test_every_function_takes_the_same_options(write, function):
    path = write("a.regex", ".b")
    assert "`alphabet='abc'`" in str(refusal(mpsim.load, path))
    function(path, alphabet="ab")
    assert "is for a regular expression" in str(refusal(function, SCALER, alphabet="ab"))
    assert "`textbook`" in str(refusal(function, SCALER, notation="textbok"))
    assert "`symbol`" in str(refusal(function, SCALER, labels="symbl"))
    with pytest.raises(TypeError, match="'tpo'"):
        function(path, tpo="a")


def test_a_machine_is_saved_as_a_machine(folder):
    machine = mpsim.regex_machine("a*b")
    mpsim.save_machine(machine, "m.mp")
    assert_language(mpsim.load_machine("m.mp"), "a*b")
    assert "no machine format" in str(refusal(mpsim.save_machine, machine, "m.json"))
    assert "mpsim.load" in str(refusal(mpsim.save_machine, "m.mp", "n.mp"))
    assert [path.name for path in folder.iterdir()] == ["m.mp"]


def test_two_names_of_one_file_are_one_import(write):
    """Hard links stand in for `A.mp` and `a.mp` on a system that ignores case."""
    os.link(write("a.mp", "circuit x { cell y }"), "b.mp")
    top = write("top.mp", 'import "a.mp"; import "b.mp"; circuit t { part p = x }')
    assert mpsim.load(top).cell_count == 1


def test_hard_links_in_two_folders_import_their_own_neighbours(write):
    write("p/size.mp", "circuit s { cell y[1] }")
    write("q/size.mp", "circuit s { cell y[10] }")
    os.link(write("p/a.mp", 'import "size.mp"; circuit x { part z = s }'), "q/a.mp")
    text = 'import "p/a.mp" as p; import "q/a.mp" as q; circuit t { part u = p.x; part v = q.x }'
    assert mpsim.load(write("top.mp", text)).cell_count == 11
