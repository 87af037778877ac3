"""The files of one program: the top file, its imports and its matrices."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mpsim import limits
from mpsim.errors import MpsimError, Place, located, unknown
from mpsim.formats.machines.labels import Reading
from mpsim.formats.machines.machine_files import is_machine_file, read_machine
from mpsim.formats.tables.matrices import read_matrix
from mpsim.language.expressions.values import Blueprint, File
from mpsim.language.parsing import syntax
from mpsim.language.parsing.parser import parse_file
from mpsim.machines.regex import check_notation
from mpsim.support.files import LIBRARY, Folders, PathLike, bundled, is_within, read_text
from mpsim.support.unicode import composed


class Sources:
    def __init__(
        self,
        folder: Path,
        include: Iterable[PathLike] = (),
        labels: str | None = None,
        notation: str | None = None,
    ) -> None:
        check_notation(notation)
        self._reading, self._notation = Reading.of(labels), notation
        self.folders = Folders(folder, include)
        self._files: dict[Path, File] = {}
        self._importing: dict[Path, str] = {}
        self._matrices: dict[Path, Any] = {}

    def read(self, path: Path, title: str | None = None) -> File:
        """`title` stands for the path in messages."""
        if is_machine_file(path):
            machine = read_machine(path, self._reading, self._notation)
            return File(path, {machine.name: machine}, [], {})
        return self.parse(read_text(path), path, title)

    def parse(self, text: str, path: Path, title: str | None = None) -> File:
        file = File(path, {}, [], {})
        self._importing[path.resolve()] = path.name
        places: dict[str, Place] = {}
        for item in parse_file(text, title or str(path)):
            name = item.alias if isinstance(item, syntax.Import) else item.name
            if name in places:
                raise MpsimError(f"`{name}` is already defined", item.place, other=places[name])
            if name is not None:
                places[name] = item.place
            if isinstance(item, syntax.Definition):
                file.definitions[item.name] = item
            elif item.alias is None:
                file.imported.append((self._import(item, file), item.place))
            else:
                file.aliases[item.alias] = self._import(item, file)
        self._importing.popitem()
        return file

    def _import(self, item: syntax.Import, importer: File) -> File:
        with located(item.place):
            path = self.find(item.path, importer)
            if path.suffix.lower() == ".json":
                hint = "`mpsim convert` makes source of it"
                raise MpsimError("JSON cannot be imported", hint=hint)
            real = path.resolve()
            if real in self._importing:
                chain = " -> ".join([*self._importing.values(), path.name])
                raise MpsimError(f"the imports form a cycle: {chain}")
            limits.NESTING.check(len(self._importing))
            if real not in self._files:
                is_lent = is_within(path, bundled("circuits") / LIBRARY)
                self._files[real] = self.read(path, LIBRARY + path.name if is_lent else None)
            return self._files[real]

    def find(self, name: str, file: File) -> Path:
        return self.folders.find(name, file.path.parent)

    def matrix(self, name: str, file: File) -> Any:
        path = self.find(name, file)
        if path not in self._matrices:
            self._matrices[path] = read_matrix(path)
        return self._matrices[path]


def top_of(file: File, name: str | None) -> Blueprint:
    """The definition called `name`, or else the file's last one."""
    if name is None and not file.definitions:
        raise MpsimError("this file defines no circuit or machine", Place(str(file.path)))
    found = file.find(composed(name or list(file.definitions)[-1]))
    if not isinstance(found, Blueprint):
        raise unknown("circuit or machine", name or "", file.names(), Place(str(file.path)))
    return found
