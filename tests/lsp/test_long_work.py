"""The server answers, and leaves no process behind, while a file takes very long to check."""

import asyncio

import psutil

from mpsim.lsp import scheduler
from tests.lsp.editor import Editor

# Each definition is within the limits, and together they take many minutes.
ENDLESS = "circuit top { input a; output y; cell y; a -> y }\n" + "".join(
    f"circuit c{k} {{ input a; output y; cell y; for i in range(1900000) {{ a -> y }} }}\n"
    for k in range(5)
)
QUICK = "circuit c { input a; output y; cell y; b -> y }"


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_long_work_gives_way(editor, file):
    assert "cell y" in editor.hover(file, ENDLESS.replace("a -> y", "a -> ‸y", 1))
    assert "y" in editor.complete(file, ENDLESS.replace("a -> y", "a -> ‸y", 1))
    (busy,) = editor.process.children()
    editor.problems(editor.type(file.with_name("other.mp"), QUICK), 1)
    assert has_ended(busy)
    editor.problems(editor.type(file, QUICK), 1)
    assert len(editor.process.children(recursive=True)) == 1


def test_keywords_are_completed_before_a_huge_file_is_parsed(editor, file):
    cells = "".join(f"  cell c{k} threshold 2\n" for k in range(300_000))
    text = f"circuit huge {{\n{cells}  cell last ‸"
    editor.type(file, text.replace("‸", ""))
    assert "threshold" in editor.complete(file, text)
    editor.problems(editor.type(file, QUICK), 1)


def test_a_killed_worker_is_reported_and_a_killed_server_leaves_no_worker(file):
    editor = Editor(file.parent)
    uri = editor.type(file, ENDLESS)
    editor.problems(uri, 0)
    editor.process.children()[0].kill()
    assert "ended unexpectedly" in editor.problems(uri, 1)[0].message
    editor.problems(editor.type(file, ENDLESS), 0)
    (worker,) = editor.process.children()
    editor.process.terminate()
    editor.until(lambda: has_ended(worker) and not editor.process.is_running())
    assert editor.quit() == ""


def test_a_check_stops_at_the_time_limit(file, monkeypatch):
    monkeypatch.setattr(scheduler, "_TIME_LIMIT", 0)

    async def first_note():
        shown = asyncio.Queue()
        checks = scheduler.Scheduler([], lambda document, problems: shown.put_nowait(problems))
        checks.documents["a"] = document = scheduler.Document("a", file, ENDLESS, 1)
        checks.changed(document)
        running = asyncio.create_task(checks.run())
        while not (problems := await shown.get()):
            pass
        running.cancel()
        return problems[0].message

    assert "stopped after 0 seconds" in asyncio.run(asyncio.wait_for(first_note(), 60))
