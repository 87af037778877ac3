"""Reads a file while it is being written."""

from pathlib import Path

from mpsim import limits
from mpsim.errors import MpsimError, Place
from mpsim.formats.catalogue import SOURCE, format_to_read
from mpsim.language.expressions.values import File
from mpsim.language.parsing import syntax
from mpsim.language.parsing.parser import parse_partly
from mpsim.language.program import Program
from mpsim.lsp.results import Job
from mpsim.support.files import identity


class Draft(Program):
    """A program that reads unsaved text, and keeps what is good in a file that has mistakes.

    `Program` still decides which files may be read.

    Attributes:
        mistakes: the errors found while reading, each with the place of the `import` in the main
            file that led to it.
        paths: each file that was read, by the name that its places have.
        imports: the file for each `import` in the main file.
    """

    def __init__(self, job: Job) -> None:
        self.mistakes: list[tuple[MpsimError, Place]] = []
        self.paths = {str(job.path): job.path}
        self.imports: dict[str, File] = {}
        self._texts = {identity(path): text for path, text in job.texts.items()}
        self._entry = Place(str(job.path))
        super().__init__(job.path, {"include": job.include}, job.texts[job.path])

    def _read(self, path: Path, title: str | None = None) -> File:
        self.paths[str(path)] = self.paths[title or str(path)] = path
        if format_to_read(path) is SOURCE and identity(path) in self._texts:
            return self._parse(self._texts[identity(path)], path, title)
        return super()._read(path, title)

    def _items(self, text: str, name: str) -> list[syntax.Import | syntax.Definition]:
        limits.TEXT.check(len(text), Place(name))
        parsed = parse_partly(text, name)
        self.mistakes += [(error, self._entry) for error in parsed.errors]
        return parsed.items

    def _import(self, item: syntax.Import, importer: File) -> File:
        chain = dict(self._importing)
        if is_in_main_file := len(chain) == 1:
            self._entry = item.place
        try:
            file = super()._import(item, importer)
        except MpsimError as error:
            self._importing = chain
            self.mistakes += [(each, self._entry) for each in error.errors]
            return File(Path(item.path))
        if is_in_main_file:
            self.imports[item.path] = file
        return file
