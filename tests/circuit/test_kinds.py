import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from mpsim.circuit.kinds import CELL_KINDS, SETTINGS
from mpsim.language.parsing.words import CELL_WORDS

ROOT = Path(__file__).parents[2]

# A running total, for what the guide's kind lacks: a flag and a bound that may be left out.
TOTAL = """
def _total(a, y, cell):
    cell.sum = min(cell.sum + a, cell.cap)
    return -cell.sum if cell.negated else cell.sum

TOTAL = CellKind("total", REALS, _total, settings=(Setting("cap", math.inf), Setting("negated", False)), state=("sum",))
"""


def test_no_word_of_a_kind_is_a_keyword_of_the_grammar():
    grammar = (ROOT / "grammar/mpsim.lark").read_text(encoding="utf-8")
    assert CELL_WORDS.keys().isdisjoint(re.findall(r'(?m)^[A-Z]+: "(\w+)"', grammar))
    assert CELL_KINDS.keys().isdisjoint(SETTINGS)


def test_kinds_agree_on_what_a_name_means():
    for kind in CELL_KINDS.values():
        assert all(setting.is_flag == SETTINGS[setting.name].is_flag for setting in kind.settings)
        assert SETTINGS.keys().isdisjoint(kind.state)


def code_in(page):
    text = (ROOT / "docs/contributing" / page).read_text(encoding="utf-8")
    return re.findall(r"(?ms)^```py\n(.*?)^```", text)


def add_rows(path, table, code, names):
    """Puts `code` above the definition of `table`, and `names` first in its tuple."""
    before, after = path.read_text(encoding="utf-8").split(f"\n{table} = ")
    after = after.replace("(", f"({names}, ", 1)
    path.write_text(f"{before}\n{code}\n{table} = {after}", encoding="utf-8")


def test_the_guides_add_a_working_kind_and_engine(tmp_path):
    for folder in ("mpsim", "grammar"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.nb?"))
    kind, its_test = code_in("kind-of-cell.md")
    engine, its_row = code_in("engine.md")
    add_rows(tmp_path / "mpsim/circuit/kinds.py", "KINDS", kind + TOTAL, "TIRING, TOTAL")
    add_rows(tmp_path / "mpsim/engines/catalogue.py", "SPECS", its_row, "MATRIX")
    (tmp_path / "mpsim/engines/matrix.py").write_text(engine)
    (tmp_path / "test_guide.py").write_text(its_test)
    shutil.copy(Path(__file__).with_name("extended_package.py"), tmp_path / "test_more.py")
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", "test_guide.py", "test_more.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
