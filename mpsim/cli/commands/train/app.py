"""The train command, with a subcommand for each model."""

import typer

from mpsim.cli.command import add_command
from mpsim.cli.commands.train import learners, memories

app = typer.Typer(no_args_is_help=True, help="Train a memory or a feed-forward net, and save it.")

for model in (memories.hamming, memories.hopfield, memories.bgn):
    add_command(app, model.__name__, model, "Memories, which store patterns")
for learner in (learners.correlation, learners.perceptron, learners.lms, learners.mlp):
    add_command(app, learner.__name__, learner, "Feed-forward nets, which learn from samples")
