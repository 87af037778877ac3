"""The example circuits that come with mpsim."""

from pathlib import Path

from mpsim.errors import MpsimError
from mpsim.support.files import PathLike, accessing, bundled, write_bytes


def examples() -> dict[str, Path]:
    """Lists the example circuits that come with mpsim.

    Returns:
        The path of each source file, by a name such as `"basics/scaler.mp"`.
    """
    root = bundled("circuits")
    return {path.relative_to(root).as_posix(): path for path in sorted(root.rglob("*.mp"))}


def copy_examples(folder: PathLike) -> list[Path]:
    """Copies the example circuits and their data to a folder, where you can change them.

    Args:
        folder: where to put them. It is created if necessary.

    Returns:
        The paths of the copies.

    Raises:
        MpsimError: a file cannot be written, or a file of the same name has other content. In the
            second case nothing is copied.
    """
    root = bundled("circuits")
    files = (path for path in sorted(root.rglob("*")) if path.is_file())
    copies = {folder / path.relative_to(root): path.read_bytes() for path in files}
    for path, content in copies.items():
        with accessing(path, "write"):
            if path.exists() and path.read_bytes() != content:
                hint = "nothing was copied; name another folder"
                raise MpsimError(f"`{path}` exists, and differs from the example", hint=hint)
    for path, content in copies.items():
        with accessing(path, "write"):
            path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, content)
    return list(copies)
