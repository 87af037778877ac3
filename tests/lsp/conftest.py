import pytest

from tests.lsp.editor import Editor


@pytest.fixture(scope="session")
def included(tmp_path_factory):
    return tmp_path_factory.mktemp("included")


@pytest.fixture(scope="session")
def server(tmp_path_factory, included):
    # Whoever wrote the files in the current folder must not get to run code.
    folder = tmp_path_factory.mktemp("current")
    for name in ("asyncio", "pickle", "numpy", "mpsim"):
        (folder / f"{name}.py").write_text("raise SystemExit('a module in the current folder ran')")
    (folder / "near.mp").write_text("circuit near { input a; output a }")
    editor = Editor(folder, "--stdio", "--include", included)
    yield editor
    children = editor.process.children(recursive=True)
    assert editor.quit() == ""
    assert [child for child in children if child.is_running()] == []


@pytest.fixture
def editor(server):
    yield server
    for uri in list(server.texts):
        server.close(uri)


@pytest.fixture
def file(tmp_path):
    """It is not on the disk, and its address needs escapes."""
    return tmp_path / "my café.mp"
