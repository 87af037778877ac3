"""The `Simulator`, which plans a run or a batch and chooses the engine for it."""
