"""Saves a trained net together with its plot."""

from collections.abc import Callable
from pathlib import Path

from mpsim.circuit.circuit import Circuit
from mpsim.errors import MpsimError
from mpsim.formats.catalogue import readable_suffixes, writable_suffixes
from mpsim.support.files import PathLike, refuse_overwrite, writing_last
from mpsim.views import picture_format


class OutputFiles:
    """The files for a net and its plot. Their names are checked before the training starts."""

    def __init__(self, net: PathLike | None, plot: PathLike | None) -> None:
        self.net = None if net is None else Path(net)
        self.plot = None if plot is None else Path(plot)
        self.format = picture_format(self.plot) if self.plot else ""
        if self.net:
            refuse_overwrite(self.net)
            # The net has to be loaded again, for `recall` or `predict`.
            suffixes = [s for s in writable_suffixes("circuit") if s in readable_suffixes()]
            if self.net.suffix.lower() not in suffixes:
                choices = " or ".join(suffixes)
                raise MpsimError(f"a net is written as {choices}, not as `{self.net.name}`")
            if not self.net.parent.is_dir():
                raise MpsimError(f"cannot write `{self.net}`: its folder does not exist")

    def save(
        self, circuit: Circuit, draw: Callable[[Circuit, str], bytes], diverged: bool
    ) -> tuple[Path | None, list[str]]:
        """Returns the file that the net was written to, and notes for the user.

        If either the net or its plot cannot be written, neither replaces an earlier file.
        """
        from mpsim.loading import save

        path, plots, notes = self.net, [], []
        if diverged and path and path.exists():
            path = path.with_stem(f"{path.stem}.diverged")
            notes.append(f"kept the earlier `{self.net}`; the diverged net is `{path}`")
        elif self.plot:
            plots.append((self.plot, draw(circuit, self.format)))
        with writing_last(plots):
            if path and (side_files := save(circuit, path)):
                names = ", ".join(file.name for file in side_files)
                notes.append(f"`{path}` needs these files beside it: {names}")
        return path, notes
