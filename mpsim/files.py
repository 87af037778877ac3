"""Reading text, writing files whole or not at all, and the folders that a circuit may read."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from mpsim import limits
from mpsim.errors import MpsimError, Place, did_you_mean

PathLike = str | os.PathLike[str]

_inputs: ContextVar[set[str] | None] = ContextVar("inputs", default=None)


def bundled(folder: str) -> Path:
    """`grammar` or `circuits`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


@contextmanager
def accessing(path: PathLike, verb: str = "read") -> Iterator[None]:
    """Turns the system's refusal into the user's error."""
    if verb == "read" and (inputs := _inputs.get()) is not None:
        inputs.add(os.path.realpath(path))
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise MpsimError(f"cannot {verb} `{path}`: {reason}") from None


def read_text(path: Path) -> str:
    with accessing(path):
        limits.TEXT.check(path.stat().st_size, Place(str(path)))
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            place = Place(str(path), error.object.count(b"\n", 0, error.start) + 1)
            raise MpsimError("this is not UTF-8 text", place, "save the file as UTF-8") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` only if the block ends well."""
    with accessing(path, "write"):
        if path.exists() and not path.is_file():
            # A device or a pipe has no content to keep, and must not be renamed over.
            with path.open("wb") as stream:
                yield stream
            return
        refuse_overwrite(path)
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".mpsim-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Within this block, no file that has been read can be written."""
    token = _inputs.set(set())
    try:
        yield
    finally:
        _inputs.reset(token)


def refuse_overwrite(output: Path) -> None:
    if os.path.realpath(output) in (_inputs.get() or ()):
        raise MpsimError(f"`{output}` is both read and written", hint="name another output")


def is_folder(path: Path) -> bool:
    with accessing(path, "open"):
        return path.is_dir()


class Folders:
    """Where the files that a circuit names may lie, so that a stranger's reads nothing else."""

    def __init__(self, top: Path, include: Iterable[PathLike] = ()) -> None:
        self._include = list(
            map(Path, [include] if isinstance(include, str | os.PathLike) else include)
        )
        for folder in self._include:
            if not is_folder(folder):
                raise MpsimError(f"cannot include `{folder}`: it is not a folder")
        self._circuits = bundled("circuits")
        allowed = [top, self._circuits / "std", *self._include]
        self._allowed = [folder.resolve() for folder in allowed]

    def find(self, name: str, beside: Path, suggest: bool = True) -> Path:
        """The file that `name` means when a file in the folder `beside` says it."""
        if not name.isprintable():
            raise MpsimError(f"{name!r} is not a file name")
        folders = [beside, *self._include]
        if name.startswith("std/"):
            folders.insert(0, self._circuits)
        permitted = [folder / name for folder in folders if self._allows(folder / name)]
        with accessing(name, "find"):
            for path in permitted:
                if path.is_file():
                    return path
            if not self._allows(folders[0] / name):
                hint = "move it there, or allow its folder with --include"
                raise MpsimError(f"`{name}` is outside the circuit's folder", hint=hint)
            if permitted[0].exists():
                raise MpsimError(f"`{name}` is not a regular file")
            near = (str(Path(name).with_name(p.name)) for p in permitted[0].parent.glob("*"))
            raise MpsimError(
                f"no file named `{name}`", hint=did_you_mean(name, near if suggest else ())
            )

    def named_in(self, meta: Mapping[str, object], beside: Path) -> Iterator[tuple[str, Path]]:
        """The texts that name a file that may be read. Any other text is only text."""
        for value in meta.values():
            # A list may hold many thousands of labels, so there a name needs an extension.
            texts = [v for v in value if "." in str(v)] if isinstance(value, list) else [value]
            for text in (text for text in texts if isinstance(text, str)):
                with suppress(MpsimError):
                    yield text, self.find(text, beside, suggest=False)

    def _allows(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return any(real.is_relative_to(folder) for folder in self._allowed)
