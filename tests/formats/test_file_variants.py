"""A file as people save it gives the clean file's result."""

import pytest

from tests.samples import DESIGNS

CHANGES = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "no final newline": lambda text: text.rstrip("\n"),
    "blank lines around": lambda text: f"\n\n{text}\n \n\t\n",
    "blanks at line ends": lambda text: text.replace("\n", " \t\n"),
    "all at once": lambda text: "\ufeff\r\n" + text.replace("\n", "\t\r\n").rstrip(),
}
LAYOUTS = CHANGES | {
    "blank lines between": lambda text: text.replace("\n", "\n\n"),
    "tabs before lines": lambda text: "\t" + text.replace("\n", "\n\t"),
}
TABLES = CHANGES | {
    "blank lines between": LAYOUTS["blank lines between"],
    "tabs": lambda text: text.replace(",", "\t"),
    "blanks": lambda text: text.replace(",", " "),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda text: text.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": lambda text: "".join('"' + row.replace(",", '"|"').replace(".", ",").replace("|", ",") + '"\n' for row in text.split()),
    "padding": lambda text: text.replace(",", " ,  "),
    "a title": lambda text: f"Week 3\n{text}",
    "a title with a comma and a gap": lambda text: f"Results, of group B\n\n{text}",
    "a title in a sheet": lambda text: f"Week 3;;\n;;\n{text.replace(',', ';')}",
    "an empty column": lambda text: text.replace("\n", ",\n"),
}  # fmt: skip
HEADERS = TABLES | {
    "capitals": lambda text: text.split("\n")[0].upper() + "\n" + text.split("\n", 1)[1]
}

CIRCUIT = "circuit c { input a; input v real; output y; cell y linear; a, v -> y }"
USES = {
    "stimulus": ("a,v\n1,0.5\n0,-2.25\n1,3\n", HEADERS, "run c.mp --inputs f.csv --format csv"),
    "one real input": ("v\n0.5\n-2.25\n3\n", {k: HEADERS[k] for k in (*CHANGES, "a title", "semicolons and decimal commas")}, "run c.mp --inputs f.csv --format csv"),
    "matrix": ("1,0.5,0\n0,-2.25,1\n", TABLES, "table matrix.mp --format csv"),
    "patterns": ("label,p,q,r\nA,1,0,0\nB,0,1,1\n", HEADERS, "recall memory.mp f.csv --format json"),
    "samples": ("u,v,kind\n0.5,1,no\n1.5,2,no\n4.5,0,yes\n", HEADERS, "predict learner.mp f.csv --format json"),
}  # fmt: skip


@pytest.mark.parametrize("change", LAYOUTS)
@pytest.mark.parametrize("name", [name for name in DESIGNS if isinstance(DESIGNS[name], str)])
def test_designs(cli, write, folder, name, change):
    for text, flat in ((DESIGNS[name], "clean.mp"), (LAYOUTS[change](DESIGNS[name]), "saved.mp")):
        assert cli("convert", write(name, text), flat).code == 0
    assert (folder / "saved.mp").read_bytes() == (folder / "clean.mp").read_bytes()


@pytest.mark.parametrize(("use", "change"), [(use, c) for use in USES for c in USES[use][1]])
def test_tables(cli, write, use, change):
    text, changes, command = USES[use]
    write("c.mp", CIRCUIT)
    write(
        "matrix.mp", 'circuit c { input x[3]; output y; cell y[2] linear; x -> y weights "f.csv" }'
    )
    write("f.csv", text)
    if use in ("patterns", "samples"):
        cli("train", "hamming" if use == "patterns" else "lms", "f.csv", "-o", command.split()[1])
    clean = cli(*command.split())
    write("f.csv", changes[change](text))
    assert (clean.code, cli(*command.split())) == (0, clean)


@pytest.mark.parametrize("change", [*CHANGES, "a title", "a gap below each label", "no gaps"])
def test_text_art(cli, write, folder, change):
    changes = CHANGES | {
        "a title": lambda text: f"# my letters\n{text}",
        "a gap below each label": lambda text: text.replace(":\n", ":\n\n"),
        "no gaps": lambda text: text.replace("\n\n", "\n"),
    }
    text = "T:\n###\n.#.\n\nL:\n#..\n###\n"
    for content, net in ((text, "clean.mp"), (changes[change](text), "saved.mp")):
        assert cli("train", "hamming", write("f.txt", content), "-o", net).code == 0
    assert (folder / "saved.mp").read_bytes() == (folder / "clean.mp").read_bytes()
