"""Reading text, writing files whole or not at all, and the folders that a circuit may read."""

import os
import re
import shutil
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, NamedTuple

from mpsim import limits
from mpsim.errors import MpsimError, Place, command, did_you_mean, option
from mpsim.support.unicode import composed

PathLike = str | os.PathLike[str]

LIBRARY = "std/"
_SIDE_FILE = re.compile(r"\.[0-9a-f]{12}\.np[yz]\Z")

# How Windows names another computer or a device: `\\host\share`, `\\?\...` or `\??\...`.
_NETWORK_NAME = re.compile(r"[\\/]([\\/]|\?\?)")

_drafts: set[Path] = set()
# The files that a command has read or written, each with the reason why it cannot be written now.
_guarded: ContextVar[dict[Hashable, str] | None] = ContextVar("guarded", default=None)


def bundled(folder: str) -> Path:
    """`grammar` or `circuits`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder


def identity(path: PathLike) -> Hashable:
    """A value that is equal for all names of one file, such as `A.mp` and `a.mp` on macOS."""
    with suppress(OSError):
        status = Path(path).stat()
        if status.st_ino:  # some network drives give 0 for every file
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


@contextmanager
def accessing(path: PathLike, verb: str = "read") -> Iterator[None]:
    """Turns an error of the operating system into an `MpsimError`."""
    if verb == "read":
        _guard(path, "is both read and written")
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise MpsimError(f"cannot {verb} `{path}`: {reason}") from None


def read_bytes(path: Path, limit: limits.Limit) -> bytes:
    with accessing(path), path.open("rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        limit.check(size, Place(str(path)))
        # A pipe or a device tells no size, and may never end.
        content = stream.read() if size else stream.read(limit.most + 1)
    limit.check(len(content), Place(str(path)))
    return content


def read_text(path: Path, limit: limits.Limit = limits.TEXT) -> str:
    """UTF-8, UTF-16 or Windows-1252 text, with its line ends and accents in one form."""
    from charset_normalizer import from_bytes

    # With no sample to judge, the first encoding that fits wins, so UTF-8 is never second-guessed.
    match = from_bytes(
        read_bytes(path, limit),
        steps=1,
        chunk_size=0,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        hint = "if it is text, save it as UTF-8"
        raise MpsimError("this is not a text file in a known encoding", Place(str(path)), hint)
    return composed(text.replace("\r\n", "\n").replace("\r", "\n"))


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    """A temporary file to write, which replaces `path` only if the block raises no error."""
    with accessing(path, "write"):
        if path.exists() and not path.is_file():
            yield path  # a device or a pipe has no content to keep, and must not be renamed over
            return
        refuse_overwrite(path)
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".mpsim-{os.urandom(6).hex()}.tmp")
        _drafts.add(draft)
        try:
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            refuse_overwrite(path)  # again, because the block may have written other files
            draft.replace(target)
            _guard(target, "is named for two outputs")
        finally:
            draft.unlink(missing_ok=True)
            _drafts.discard(draft)


def remove_drafts() -> None:
    """For a process that has to end without unwinding."""
    for draft in list(_drafts):
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: Path) -> Iterator[BinaryIO]:
    with path.open("wb") as stream:
        yield stream
        stream.flush()
        if path.is_file():
            os.fsync(stream.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    with _drafting(path) as draft, _writing(draft) as stream:
        yield stream


@contextmanager
def writing_last(contents: Iterable[tuple[Path, bytes]]) -> Iterator[None]:
    """These files are drafted before the block, and replace earlier ones only if it ends well."""
    with ExitStack() as drafts:
        for path, content in contents:
            with _writing(drafts.enter_context(_drafting(path))) as stream:
                stream.write(content)
        yield


def write_together(contents: Iterable[tuple[Path, bytes]]) -> None:
    with writing_last(contents):
        pass


def write_bytes(path: Path, content: bytes) -> None:
    write_together([(path, content)])


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Within this block, no file that has been read or written can be replaced."""
    token = _guarded.set(dict(_guarded.get() or {}))
    try:
        yield
    finally:
        _guarded.reset(token)


def _guard(path: PathLike, reason: str) -> None:
    if (guarded := _guarded.get()) is not None:
        guarded[identity(path)] = reason


def refuse_overwrite(output: Path) -> None:
    if reason := (_guarded.get() or {}).get(identity(output)):
        raise MpsimError(f"`{output}` {reason}", hint="name another output")


def is_folder(path: Path) -> bool:
    with accessing(path, "open"):
        return path.is_dir()


class Found(NamedTuple):
    path: Path
    folder: Path | None  # the one that was searched, unless the file itself was named

    def checked(self) -> Path:
        if self.folder is not None and not is_within(self.path, self.folder):
            message = f"this is a link to a file outside `{self.folder}`"
            raise MpsimError(message, Place(str(self.path)), "name that file itself to read it")
        return self.path


def files_in(paths: Iterable[PathLike], suffixes: Container[str]) -> tuple[list[Found], list[Path]]:
    """The given files, and those of these kinds in the given folders; then the folders' others."""
    found, others = {}, []
    for path in map(Path, paths):
        if not is_folder(path):
            found[path] = Found(path, None)
            continue
        for file in files_below(path):
            if file.suffix.lower() in suffixes:
                found.setdefault(file, Found(file, path))
            else:
                others.append(file)
    return list(found.values()), others


def files_below(folder: Path) -> list[Path]:
    """Hidden folders are left out: they hold copies, as a virtual environment does."""
    return [
        file
        for file in sorted(folder.rglob("*"))
        if not any(step.startswith(".") for step in file.relative_to(folder).parts)
        and os.path.isfile(file)  # noqa: PTH113 (it never raises)
    ]


def is_within(path: Path, folder: Path) -> bool:
    """After links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _as_on_disk(path: Path) -> Path:
    """The name of a file on the disk may have its accents in another Unicode form."""
    if str(path).isascii() or path.exists():
        return path
    folder = _as_on_disk(path.parent)
    alike = (file for file in sorted(folder.glob("*")) if composed(file.name) == path.name)
    return next(alike, folder / path.name)


class Folders:
    """The folders that a circuit may read, so that an untrusted one can read nothing else."""

    def __init__(self, top: Path, include: Iterable[PathLike] = ()) -> None:
        given = [include] if isinstance(include, str | os.PathLike) else include
        self.include = [Path(folder) for folder in given]
        for folder in self.include:
            if not is_folder(folder):
                raise MpsimError(f"cannot include `{folder}`: it is not a folder")
        self._circuits = bundled("circuits")
        self._allowed = [top, self._circuits / LIBRARY, *self.include]

    def find(self, name: str, beside: Path, suggest: bool = True) -> Path:
        """The file that `name` means when a file in the folder `beside` says it."""
        if not name.isprintable():
            raise MpsimError(f"{name!r} is not a file name")
        if self._is_on_another_computer(name):
            raise _outside(name)
        folders = [beside, *self.include]
        if name.startswith(LIBRARY):
            folders.insert(0, self._circuits)
        permitted = [folder / name for folder in folders if self._allows(folder / name)]
        with accessing(name, "find"):
            for path in permitted if name.isascii() else map(_as_on_disk, permitted):
                if path.is_file() and self._allows(path):
                    return path
            if not self._allows(folders[0] / name):
                raise _outside(name)
            if permitted[0].exists():
                raise MpsimError(f"`{name}` is not a regular file")
            if _SIDE_FILE.search(name):
                raise MpsimError(f"no file named `{name}`", hint=_side_file_hint())
            near = (str(Path(name).with_name(p.name)) for p in permitted[0].parent.glob("*"))
            guess = did_you_mean(name, near) if suggest else None
            raise MpsimError(f"no file named `{name}`", hint=guess)

    def named_in(self, meta: Mapping[str, object], beside: Path) -> dict[str, Path | bytes]:
        """The texts that name a file that may be read. Any other text is only text."""
        found: dict[str, Path | bytes] = {}
        for value in meta.values():
            # A list may hold many thousands of labels, so there a name needs an extension.
            texts = [v for v in value if "." in str(v)] if isinstance(value, list) else [value]
            for text in {text for text in texts if isinstance(text, str)}:
                with suppress(MpsimError):
                    found[text] = self.find(text, beside, suggest=False)
        return dict(sorted(found.items()))

    def _allows(self, path: Path) -> bool:
        return any(is_within(path, folder) for folder in self._allowed)

    def _is_on_another_computer(self, name: str) -> bool:
        """Decided from the text alone: Windows logs in to a host just to look up a name on it."""
        if not _NETWORK_NAME.match(name):
            return False
        named = PureWindowsPath(name)
        return ".." in named.parts or not any(
            named.is_relative_to(os.path.realpath(folder)) for folder in self._allowed
        )


def _side_file_hint() -> str:
    return f"it was saved beside the circuit; {command('save')} copies a circuit with its files"


def _outside(name: str) -> MpsimError:
    hint = f"if the circuit should be allowed to read it, name its folder with {option('include')}"
    return MpsimError(f"`{name}` is outside the circuit's folder", hint=hint)
