"""The result of marking one file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mpsim.errors import MpsimError
from mpsim.proofs.equivalence.verdicts import Refuted, Verdict


@dataclass(frozen=True)
class Mark:
    """What `mark` found for one file.

    Attributes:
        file: the file that was marked.
        verdict: the result of the proof, or None after an error.
        error: why the file could not be marked, or None.
        definition: the name of the definition that was marked.
        kind: `circuit`, `fsm`, `regex`, or `logic` for a function in any format.
        imports: the files that it imports, directly or not.
        cells: how many cells it has. For a machine or a function, those of its net.
        broken_rules: for each required rule that fails, the figures that break it.
        options: the keywords that it was read with, such as `params` and `notation`.
    """

    file: Path
    verdict: Verdict | None = None
    error: MpsimError | None = None
    definition: str = ""
    kind: str = ""
    imports: list[str] = field(default_factory=list)
    cells: int = 0
    broken_rules: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def result(self) -> str:
        """`proved`, `refuted`, `undecided` or `error`.

        It is `failed` if the file breaks a rule and is not refuted.
        """
        if self.verdict is None:
            return "error"
        only_rules = self.broken_rules and not isinstance(self.verdict, Refuted)
        return "failed" if only_rules else self.verdict.result

    def as_json(self) -> dict[str, Any]:
        """Converts the mark to plain data.

        Returns:
            A dictionary for `json.dumps`, with the result and its details, but without the file.
        """
        if self.verdict is None:
            return {"result": "error", "message": str(self.error)}
        marked = {"definition": self.definition, "kind": self.kind, "imports": self.imports}
        broken = {"broken_rules": self.broken_rules} if self.broken_rules else {}
        return self.verdict.as_json() | {"result": self.result} | marked | broken
