"""The first step of loading: reads a file, and all the files that it imports."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

from mpsim import limits
from mpsim.errors import MpsimError, Place, command, located, option, unknown
from mpsim.formats.catalogue import SOURCE, format_to_read
from mpsim.formats.machines.labels import Reading
from mpsim.formats.reading import LoadOptions
from mpsim.language.expressions.scope import Budget, Scope, deep_recursion
from mpsim.language.expressions.values import Blueprint, File, Value, from_python
from mpsim.language.parsing import syntax
from mpsim.language.parsing.parser import parse_expression, parse_file
from mpsim.machines.regex import Regex, check_notation
from mpsim.support.files import LIBRARY, Folders, PathLike, bundled, identity, is_within, read_text
from mpsim.support.unicode import composed

Params = Mapping[str, object]


class Program:
    """The definitions in a file of any format, and in its imports. Nothing is built yet.

    Args:
        source: the file, or a regular expression.
        options: how to read it.
        text: source text to use instead of the content of the file.
    """

    def __init__(
        self, source: PathLike | Regex, options: LoadOptions, text: str | None = None
    ) -> None:
        for name in options.keys() - LoadOptions.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        # A misspelt option is an error even if this file does not need that option.
        check_notation(options.get("notation"))
        Reading.of(options.get("labels"))
        path = Path("<regex>" if isinstance(source, Regex) else source)
        self.options = options
        self.folders = Folders(path.parent, options.get("include", ()))
        self.passes = 0  # loop passes, in all that has been built from this program
        self._files: dict[Hashable, File] = {}
        self._importing: dict[Hashable, str] = {}
        self._matrices: dict[Hashable, Any] = {}
        if isinstance(source, Regex):
            self.file = File(path, {source.name: source})
        else:
            self.file = self._read(path) if text is None else self._parse(text, path)
        if options.get("alphabet") is not None and self.regex is None:
            raise MpsimError(f"{option('alphabet')} is for a regular expression", Place(str(path)))

    @property
    def regex(self) -> Regex | None:
        """The regular expression, if the program is one."""
        return next((d for d in self.file.definitions.values() if isinstance(d, Regex)), None)

    def blueprint(self, name: str | None, params: Params | None = None) -> Blueprint:
        """The definition with this name, or else the last one, with values for its parameters."""
        file, place = self.file, Place(str(self.file.path))
        if name is None and not file.definitions:
            raise MpsimError("this file defines no circuit, machine or function", place)
        found = file.find(list(file.definitions)[-1] if not name else composed(name))
        if not isinstance(found, Blueprint):
            raise unknown("circuit or machine", name or "", file.names(), place)
        arguments = {key: self._argument(key, value) for key, value in (params or {}).items()}
        with located(found.place):
            return found.given(arguments)

    def _argument(self, name: str, value: object) -> Value:
        """Text is evaluated as an expression of the language, so it can name a circuit."""
        place = Place(f"<parameter {name}>")
        with located(place), deep_recursion(place):
            if isinstance(value, str):
                return Scope(self.file, Budget()).evaluate(parse_expression(value, place.file))
            return from_python(value)

    def matrix(self, name: str, file: File) -> Any:
        """The numbers in the matrix file that `file` refers to by this name."""
        from mpsim.formats.tables.matrices import read_matrix

        path = self.folders.find(name, file.path.parent)
        if (key := identity(path)) not in self._matrices:
            self._matrices[key] = read_matrix(path)
        return self._matrices[key]

    def _read(self, path: Path, title: str | None = None) -> File:
        """Messages show `title` instead of the path."""
        format = format_to_read(path)
        if format is SOURCE:
            return self._parse(read_text(path, format.limit), path, title)
        design = format.read(path, self.options)
        return File(path, {design.name: design})

    def _parse(self, text: str, path: Path, title: str | None = None) -> File:
        file = File(path)
        self._importing[_import_key(path)] = path.name
        places: dict[str, Place] = {}
        for item in self._items(text, title or str(path)):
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

    def _items(self, text: str, name: str) -> list[syntax.Import | syntax.Definition]:
        """The language server replaces this, to go on after a syntax error."""
        return parse_file(text, name)

    def _import(self, item: syntax.Import, importer: File) -> File:
        with located(item.place):
            path = self.folders.find(item.path, importer.path.parent)
            if (format := format_to_read(path)).holds == "circuit":
                hint = f"{command('save')} can write it as a {SOURCE.suffixes[0]} file"
                raise MpsimError(f"{format.name} cannot be imported", hint=hint)
            key = _import_key(path)
            if key in self._importing:
                chain = " -> ".join([*self._importing.values(), path.name])
                raise MpsimError(f"the imports form a cycle: {chain}")
            limits.NESTING.check(len(self._importing))
            if key not in self._files:
                in_library = is_within(path, bundled("circuits") / LIBRARY)
                file = self._read(path, LIBRARY + path.name if in_library else None)
                for name, definition in file.definitions.items():
                    if isinstance(definition, Regex):
                        file.definitions[name] = definition.machine(
                            None, self.options.get("notation")
                        )
                self._files[key] = file
            return self._files[key]


def _import_key(path: Path) -> Hashable:
    """The folder counts too: hard links in two folders can import different files."""
    return identity(path), identity(path.resolve().parent)
