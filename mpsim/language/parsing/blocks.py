"""Keeps track of the open blocks, and finds the brace that is missing or extra.

Indentation has no meaning in the language. It is only used once the braces do not match, to tell
which of them is the wrong one.
"""

from dataclasses import dataclass

from mpsim.errors import MpsimError
from mpsim.language.parsing.grammar import Context
from mpsim.language.parsing.tokens import Token, place_of


@dataclass(eq=False)
class OpenBlock:
    context: Context
    brace: Token
    indent: int  # of the line on which its statement begins
    depth: int  # of the parser's stack, with the statements of this block on top
    is_guessed: bool = False  # it was opened after a mistake, so it may have no closing brace


class Blocks:
    """The open blocks, from the file itself to the innermost."""

    def __init__(self, file: OpenBlock) -> None:
        self.open = [file]
        self.forget()

    def forget(self) -> None:
        """Each definition is judged by itself."""
        self._seem_open: list[OpenBlock] = []  # as the indentation shows them
        self._seem_unclosed: list[OpenBlock] = []
        self._seem_extra: list[Token] = []
        self.in_doubt = False  # a mistake that is already reported may have hidden a brace

    def enter(self, block: OpenBlock) -> None:
        if len(self.open) == 1 and not block.is_guessed:
            self.forget()
        self.open.append(block)
        self._seem_open.append(block)

    def leave(self, brace: Token, indent: int | None) -> None:
        """Closes the innermost block. `indent` is None unless the brace begins its line."""
        self.open.pop()
        seem_open = self._seem_open
        if indent is not None and any(block.indent == indent for block in seem_open):
            while seem_open[-1].indent > indent:
                self._seem_unclosed.append(seem_open.pop())
        if seem_open:
            last = seem_open[-1]
            if last.brace.line != brace.line and (indent is None or indent > last.indent):
                self._seem_extra.append(brace)
                if indent is not None:
                    return
            seem_open.pop()
        elif self._seem_unclosed:
            self._seem_unclosed.pop()

    def abandon(self) -> OpenBlock:
        """Closes the innermost block, although it has no closing brace."""
        block = self.open.pop()
        if block in self._seem_open:
            self._seem_open.remove(block)
        elif self._seem_unclosed:
            return self._seem_unclosed.pop()
        return block

    def unclosed(self) -> MpsimError | None:
        """Abandons the innermost block, and returns the error for the `}` that is missing."""
        innermost, blamed = self.open[-1], self.abandon()
        is_explained = self.in_doubt and blamed is innermost and len(self.open) == 1
        if blamed.is_guessed or is_explained:
            return None
        hint = "add a `}` after its last statement"
        return MpsimError("this `{` is never closed", place_of(blamed.brace), hint)

    def extra_brace(self) -> MpsimError | None:
        """The error for a `}` that seems to have closed its block too early."""
        if not self._seem_extra:
            return None
        place = place_of(self._seem_extra.pop(0))
        hint = "remove it, or add the `{` that belongs to it"
        return MpsimError("this `}` closes a block too early", place, hint)
