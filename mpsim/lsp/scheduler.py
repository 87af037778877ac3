"""Decides which open file is checked next, and when work that takes long is stopped."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from mpsim.errors import Place, command, spelling
from mpsim.lsp.results import Job, Outline, Problem
from mpsim.lsp.worker import Worker
from mpsim.support.files import identity

# All are in seconds.
_PAUSE = 0.1  # after an edit, since the next key may follow at once
_PATIENCE = 1.0  # before work gives way to newer work. A new worker takes about this long to start
_TIME_LIMIT = 60
_GLANCE = 0.02  # between two looks at the work


@dataclass(eq=False)
class Document:
    """A file that is open in the editor. `outline` may belong to an earlier text."""

    uri: str
    path: Path
    text: str
    version: int
    outline: Outline = field(default_factory=Outline)
    is_outline_current: bool = False
    changed_at: float = 0.0

    def reads(self, path: Path) -> bool:
        return identity(path) in map(identity, self.outline.paths.values())

    async def wait_for_outline(self, *, with_facts: bool) -> None:
        """Waits only just after a change, because a late answer is worse than an older one."""
        end = self.changed_at + _PATIENCE
        while time.monotonic() < end:
            if self.is_outline_current and (self.outline.has_facts or not with_facts):
                return
            await asyncio.sleep(_GLANCE)


class Scheduler:
    """Checks the open files one at a time, starting with the one that was edited last."""

    def __init__(
        self, include: list[Path], publish: Callable[[Document, list[Problem]], None]
    ) -> None:
        self.documents: dict[str, Document] = {}
        self._include, self._publish = include, publish
        self._worker = Worker()
        self._edited: list[Document] = []
        self._slow: list[Document] = []  # their checks gave way to other files
        self._has_work = asyncio.Event()

    def schedule(self, document: Document) -> None:
        self._forget(document)
        self._edited.append(document)
        document.is_outline_current, document.changed_at = False, time.monotonic()
        self._has_work.set()

    def changed(self, document: Document) -> None:
        """Schedules a file that was opened, edited or closed, and those that import it."""
        for other in self.documents.values():
            if other.reads(document.path):
                self.schedule(other)
        if self._is_open(document):
            self.schedule(document)
        else:
            self._forget(document)

    def _forget(self, document: Document) -> None:
        for waiting in (self._edited, self._slow):
            with suppress(ValueError):
                waiting.remove(document)

    def _is_open(self, document: Document) -> bool:
        return self.documents.get(document.uri) is document

    def _is_outdated(self, document: Document) -> bool:
        return document in self._edited or not self._is_open(document)

    async def run(self) -> None:
        try:
            while await self._has_work.wait():
                await asyncio.sleep(_PAUSE)
                with suppress(EOFError):  # the check reports it
                    await self._worker.start()
                if waiting := self._edited or self._slow:
                    await self._check(waiting.pop())
                else:
                    self._has_work.clear()
        finally:
            await self._worker.stop()

    async def _check(self, document: Document) -> None:
        problems: list[Problem] = []
        work = asyncio.create_task(self._collect(document, problems))
        start, shown, reason = time.monotonic(), None, None
        while not (await asyncio.wait([work], timeout=_GLANCE))[0]:
            elapsed = time.monotonic() - start
            if elapsed < _PATIENCE:
                continue  # a quick check shows all its problems at once, so that none flickers
            if shown != (shown := len(problems)):
                self._show(document, problems)
            if elapsed > _TIME_LIMIT:
                reason = f"the check was stopped after {_TIME_LIMIT} seconds"
                break
            if self._edited or not self._is_open(document):
                if not self._is_outdated(document):
                    self._slow.append(document)
                break
        else:
            if work.exception() is None:
                self._show(document, problems)
                return
            reason = "the check ended unexpectedly, perhaps because it needs too much memory"
        work.cancel()
        await asyncio.wait([work])
        await self._worker.stop()
        if reason:
            hint = f"use {command('check')} and {command('run_tests')} for this file"
            note = Problem("note", f"{reason}\n{hint}", Place(str(document.path)))
            self._show(document, [*problems, note])

    def _texts(self) -> dict[Path, str]:
        return {document.path: document.text for document in self.documents.values()}

    async def _collect(self, document: Document, problems: list[Problem]) -> None:
        texts = self._texts()
        job = Job(document.path, texts, self._include, spelling.get())
        async for result in self._worker.run(job):
            if not isinstance(result, Outline):
                problems += result
                continue
            document.outline = result
            # A file may have changed before the outline said that this one imports it.
            changed = [path for path, _ in texts.items() ^ self._texts().items()]
            if self._is_open(document) and any(map(document.reads, changed)):
                self.schedule(document)
            document.is_outline_current = not self._is_outdated(document)
        # If the text gave no outline, the older one is the best that there will be.
        document.is_outline_current = not self._is_outdated(document)

    def _show(self, document: Document, problems: list[Problem]) -> None:
        if not self._is_outdated(document):
            self._publish(document, problems)
