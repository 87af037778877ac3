"""What the train commands share: where the net goes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

import mpsim
from mpsim.cli.options import common as options
from mpsim.cli.output.console import note
from mpsim.errors import MpsimError, counted
from mpsim.support.files import refuse_overwrite, writing_last

Rate = Annotated[float | None, typer.Option(metavar="ETA", help="The learning rate.")]
Epochs = Annotated[int | None, typer.Option(metavar="N", help="The most passes over the data.")]
SkipIncomplete = Annotated[
    bool, typer.Option("--skip-incomplete", help="Leave out the rows with a missing value.")
]
_Net = Annotated[Path, typer.Option("-o", "--output", metavar="NET.mp", help="The circuit.")]


def note_skipped(count: int) -> None:
    if count:
        note(f"left out {counted(count, 'row')} with missing values")


@dataclass(frozen=True, kw_only=True)
class Training:
    output: _Net
    plot: options.Plot = None
    seed: options.Seed = 0
    skip_incomplete: SkipIncomplete = False

    def check_outputs(self) -> None:
        """Before the training, which may be long."""
        refuse_overwrite(self.output)
        options.plot_format(self.plot)
        if self.output.suffix.lower() not in (".mp", ".json"):
            raise MpsimError(f"a net is written as .mp or .json, not as `{self.output.name}`")
        if not self.output.parent.is_dir():
            raise MpsimError(f"cannot write `{self.output}`: its folder does not exist")

    def save(
        self, circuit: mpsim.Circuit, draw: Callable[[ModuleType, str], bytes], diverged: bool
    ) -> Path:
        """If either the net or its plot cannot be written, neither replaces an earlier one."""
        output, plots = self.output, []
        if diverged and output.exists():
            output = output.with_stem(f"{output.stem}.diverged")
            note(f"kept the earlier `{self.output}`; the diverged net is `{output}`")
        elif self.plot:
            from mpsim.views.plots import models as model_plots

            plots.append((self.plot, draw(model_plots, options.plot_format(self.plot))))
        with writing_last(plots):
            beside = mpsim.save(circuit, output)
        if beside:
            note(f"`{output}` needs these files beside it: {', '.join(p.name for p in beside)}")
        return output
