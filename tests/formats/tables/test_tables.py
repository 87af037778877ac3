from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import mpsim
from mpsim.circuit.netlist import lower
from mpsim.formats.traces.stimuli import read_stimulus
from tests.helpers import circuit, fibers, refusal


def read(write, text, body="input a, n[3]; input Volts real; cell B"):
    found = read_stimulus(write("in.csv", text), lower(circuit(body)), lambda _: None)
    return {name: values.tolist() for name, values in found.items()}


@pytest.mark.parametrize(
    "text",
    [
        "a,Volts\n1,0.5\n0,-2\n",
        "\ufeffa,Volts\r\n1,0.5\r\n\r\n0,-2",
        "a;Volts\n1;0,5\n0;-2\n",
        "a\tVolts\n1\t0,5\n0\t-2\n",
        "a Volts\n1 0.5\n0 -2\n",
        ' A , "volts" \n 1 , "0,5"\nFALSE, \u22122.0\n',
        "Run 7, by day\n\na,Volts\n1,0.5\n0,-2\n,\n",
        "Inputs,a\na,Volts\n1,0.5\n0,-2\n",
        "sep=;\na;Volts;\n1;.5;\n0;-2;\n",
        "tick,a,B,Volts\n0,1,0,1/2\n1,0,1,-2e0\n",
        ",a,Volts\n0,1,0.5\n1,0,-2\n",
        "# a,Volts\n1.000000000000000000e+00,5.000000000000000000e-01\n0,-2\n",
    ],
)
def test_tables_as_people_save_them(write, text):
    assert read(write, text) == {"a": [[1], [0]], "Volts": [[0.5], [-2]]}


def test_a_spare_column_is_left_out_once_every_input_has_its_own(write):
    assert read(write, "a,remark\n1,fine\n", "input a") == {"a": [[1]]}


def test_a_column_for_an_array_holds_whole_numbers(write):
    assert read(write, "n\n6\n1\n") == {"n": [[0, 1, 1], [1, 0, 0]]}
    assert read(write, "n\n0b110\n0x1\n") == {"n": [[0, 1, 1], [1, 0, 0]]}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 0, "empty"),
        ("1,0\n0,1\n", 1, "no header"),
        ("a,Volt\n1,0\n", 1, "did you mean `Volts`"),
        ("a,a\n1,0\n", 1, "two columns"),
        ("a,Volts\n", 1, "no rows"),
        ("B\n1\n", 1, "no column"),
        ("a,Volts\n1,0\n\n1\n", 4, "1 field"),
        ("a,Volts\n1,0,5\n", 2, "3 fields"),
        ("a,Volts\n1,0\n1,\n", 3, "`Volts`: a value is missing"),
        ("a,Volts\n1,nan\n", 2, "a value is missing"),
        ("n[0]\n0\n2\n", 3, "`2` is not 0 or 1"),
        ("n\n8\n", 2, "of 3 bits"),
        ("n\n001\n", 2, "ambiguous"),
        ('a,Volts\n1,"1,234"\n', 2, "thousands"),
        ("a;Volts\n1;0,5\n1;1.234\n", 3, "thousands"),
        ("Volts\n1,000\n12,500\n", 2, "thousands"),
        ("a\n1,0\n0,0\n", 2, "2 fields"),
        ("tick,a\n0,1\n5,1\n", 3, "expected tick 1"),
        (b"a\n1\n\xff\n", 3, "`ÿ` is not a number"),
        (b"a\n1\n\x81\n", 0, "UTF-8"),
    ],
)
def test_bad_tables_name_the_line(write, text, line, cause):
    error = refusal(read, write, text)
    assert cause in str(error)
    assert error.place.line == line


WEIGHTS = np.array([[0.1, 0], [-2, 0.7]])
SAVERS = {
    "w.npy": lambda: np.save("w.npy", WEIGHTS),
    "single.npy": lambda: np.save("single.npy", WEIGHTS.astype(np.float32)),
    "w.csv": lambda: np.savetxt("w.csv", WEIGHTS, delimiter=","),
    "w.txt": lambda: np.savetxt("w.txt", WEIGHTS, header="weights"),
    "w.npz": lambda: sparse.save_npz("w.npz", sparse.csc_array(WEIGHTS)),
    "single.npz": lambda: sparse.save_npz("single.npz", sparse.coo_matrix(WEIGHTS, dtype="f4")),
}


def load_weights(name):
    return circuit(f'input x[2]; cell h[2]; x -> h weights "{name}"')


@pytest.mark.parametrize("name", SAVERS)
def test_a_float_in_a_file_is_its_shortest_decimal(folder, name):
    SAVERS[name]()
    assert fibers(load_weights(name)) == [
        ("x[0]", "h[0]", Fraction(1, 10), 1),
        ("x[0]", "h[1]", -2, 1),
        ("x[1]", "h[1]", Fraction(7, 10), 1),
    ]


def test_one_column_of_decimal_commas_is_named_as_such(write):
    body = 'cell h[3] threshold "t.csv"'
    for text in ("0,5\n1,5\n2,5\n", "0,5\n1\n2,5\n"):
        write("t.csv", text)
        assert "decimal commas" in str(refusal(circuit, body))
    write("t.csv", "0,5;\n1;\n2,5;\n")
    assert circuit(body).node("h")["threshold"].tolist() == [0.5, 1, 2.5]


def test_a_table_keeps_long_numbers_exact(write):
    write("w.csv", f"1/3,{2**70 + 1}\n0.1234567890123456789,0\n")
    weights = {weight for _, _, weight, _ in fibers(load_weights("w.csv"))}
    assert weights == {Fraction(1, 3), 2**70 + 1, Fraction("0.1234567890123456789")}


def test_bad_matrix_files_are_refused(write):
    np.save("pickle.npy", np.array([[mpsim.Circuit, 1], [1, 1]], object))
    np.save("nan.npy", [[1, np.nan], [0, 0]])
    np.save("text.npy", [["a", "b"], ["c", "d"]])
    np.save("shape.npy", np.ones((2, 3)))
    np.savez("dense.npz", WEIGHTS)
    np.savez("index.npz", format="csr", shape=[2, 2], data=[1], indices=[99], indptr=[0, 1, 1])
    (
        write("junk.npy", "junk"),
        write("junk.npz", "junk"),
        write("empty.npy", ""),
    )
    with open("huge.npy", "wb") as stream:  # noqa: PTH123
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(stream, header)
    names = "pickle.npy nan.npy text.npy shape.npy dense.npz index.npz junk.npy junk.npz empty.npy"
    for name in [*names.split(), "huge.npy", "absent.npy"]:
        assert refusal(load_weights, name).place.line == 2, name
