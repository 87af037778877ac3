"""Reports each syntax error, and finds the place from which reading can go on.

A broken statement is left out, so that it causes no further errors. For the same reason, a line
gets at most one error.
"""

from collections.abc import Iterator
from itertools import chain, islice

from mpsim import limits
from mpsim.errors import MpsimError, Place, too_many_errors
from mpsim.language.parsing import advice, syntax
from mpsim.language.parsing.grammar import Context, first_refused, lexer
from mpsim.language.parsing.reader import Reader, RefusedError
from mpsim.language.parsing.tokens import CLOSERS, END, STRAY, Token, place_of
from mpsim.language.parsing.words import DEFINITIONS, OPEN_A_BLOCK, keywords

_LOOKAHEAD = 200  # tokens, to decide what a line is
_TRIAL = 50  # a trial or an error takes about as long as skipping this many tokens
_NO_NAME = "_"  # of a definition whose own name cannot be read


class _GiveUpError(Exception):
    pass


class Recovery:
    def __init__(self, reader: Reader, file: str) -> None:
        self.reader, self.blocks, self.file = reader, reader.blocks, file
        self._errors: dict[int, MpsimError] = {}  # by line
        self._work = 0

    def read(
        self, refusal: RefusedError | None
    ) -> tuple[list[syntax.Import | syntax.Definition], list[MpsimError]]:
        """Goes on after the first mistake. Returns the good statements, and the errors."""
        reader, is_complete = self.reader, True
        try:
            while refusal:
                try:
                    reader.read(self._recover(refusal))
                    refusal = None
                except RefusedError as following:
                    refusal = following
            self._close_until("file", reader.last)
        except _GiveUpError:
            is_complete = False
            for _ in self.blocks.open[1:]:
                reader.add_closing_brace(reader.last)
        errors = [self._errors[line] for line in sorted(self._errors)]
        if not is_complete:
            errors.append(too_many_errors(Place(self.file)))
        return reader.finish(reader.last), errors

    def _report(self, error: MpsimError | None) -> None:
        if error and error.place and error.place.line not in self._errors:
            if len(self._errors) == limits.ERRORS.most:
                raise _GiveUpError
            self._errors[error.place.line] = error

    def _spend(self, work: int) -> None:
        self._work += work
        if self._errors and self._work > limits.SKIPPED.most:
            raise _GiveUpError

    def _tokens(self, first: Token) -> Iterator[Token]:
        for token in lexer().tokens(self.reader.text, first):
            self._spend(1)
            yield token

    def _line(self, first: Token) -> list[Token]:
        """The first tokens of a line from `first` on, with the line end."""
        tokens = []
        for token in islice(self._tokens(first), _LOOKAHEAD):
            tokens.append(token)
            if token == "\n":
                break
        return tokens

    def _is_statement(self, first: Token, context: Context) -> bool:
        """Whether the line begins with a good statement, or with a good start of a long one."""
        self._spend(_TRIAL)
        tokens: list[Token] = []
        depth = 0
        for token in self._line(first):
            depth += (token in CLOSERS) - (token in CLOSERS.values())
            if token == "\n" and (depth or tokens[-1:] == [","]):
                break
            tokens.append(token)
            if token in (";", "{", "}"):
                break
        return len(tokens) > 2 - (first.type != "NAME") and first_refused(tokens, context) is None

    def _recover(self, refusal: RefusedError) -> Token:
        """Reports the mistake, and returns the token at which the next statement begins."""
        reader, token = self.reader, refusal.token
        first, brackets = reader.first or token, list(reader.brackets)
        is_too_deep = max(len(brackets), len(self.blocks.open) - 2) > limits.NESTING.most
        reader.drop_statement(token)
        if is_too_deep:
            self._report(refusal.error)
            raise _GiveUpError
        self._spend(_TRIAL)
        if first == "}":
            self._report_extra_brace(first)
            return next(islice(self._tokens(first), 1, None))
        if not refusal.error and self._fits_another_block(first):
            return first
        if not refusal.error and reader.continued:
            before, bracket, following = reader.continued
            was_continued = bracket or before == ","
            if was_continued and following.line == token.line and self._is_new(following, first):
                self._report(advice.unfinished(bracket or before))
                return self._after_statement(first, following)
        if token.line not in self._errors:
            self._report(refusal.error or advice.explain(refusal, reader, first, brackets))
        return self._skip(first, token, brackets)

    def _report_extra_brace(self, brace: Token) -> None:
        if not self.blocks.in_doubt:
            error = MpsimError("this `}` has no `{`", place_of(brace), "remove it")
            self._report(self.blocks.extra_brace() or error)

    def _fits_another_block(self, first: Token) -> bool:
        """If a good statement is on the wrong side of a brace, adds the brace that it needs."""
        reader, block = self.reader, self.blocks.open[-1]
        if first.line in self._errors or self._is_statement(first, block.context):
            return False
        indent = reader.indent(first)
        if block.context != "file" and indent <= self.blocks.open[1].indent:
            is_header = first in DEFINITIONS and self._line(first)[1].type == "NAME"
            if is_header or self._is_statement(first, "file"):
                self._close_until("file", first)
                return True
        if block.context == "test":
            is_outside = block.is_guessed or indent <= block.indent
            if is_outside and (first in OPEN_A_BLOCK or self._is_statement(first, "block")):
                self._close_until("block", first)
                return True
            return False
        inner: Context = "block" if block.context == "file" else "test"
        if not self._is_statement(first, inner) or (inner == "test" and first in keywords()):
            return False
        if not (self.blocks.in_doubt and inner == "block"):
            self._report(self.blocks.extra_brace() or advice.misplaced(first, inner))
        if inner == "block":
            reader.guess_block([reader.definition or "circuit", _NO_NAME], first, 0)
        else:
            reader.guess_block(["test"], first, block.indent + 1)
        return True

    def _close_until(self, context: Context, at: Token) -> None:
        while self.reader.context != context:
            self.reader.add_closing_brace(at)
            self._report(self.blocks.unclosed())

    def _is_new(self, following: Token, first: Token, is_continued: bool = True) -> bool:
        """Whether a line begins a new statement, or belongs to the broken one at `first`."""
        if following in ("", "}"):
            return True
        if following in ("{", ")", "]"):
            return False
        if self.reader.indent(following) > self.reader.indent(first):
            if _is_header(first) and not is_continued:
                return True
            return any(self._is_statement(following, inner) for inner in ("block", "test"))
        if not is_continued or following.type not in ("NAME", "NUMBER", "STRING", "OPEN"):
            return True
        line = self._line(following)
        is_list = following == "[" or line[-2:-1] in ([","], ["]"], [")"])
        return not is_list or any(token in ("->", "-|", "=", ":") for token in line)

    def _skip(self, first: Token, refused: Token, brackets: list[Token]) -> Token:
        """Skips the rest of a broken statement."""
        reader, last, line = self.reader, self.reader.last, refused.line
        tokens = self._tokens(refused)
        for token in tokens:
            if token == "\n":
                continue
            if token.line > line or not token:
                if self._is_new(token, first, bool(brackets) or last == ","):
                    break
                line = token.line
                if brackets and last in (",", *CLOSERS):
                    self._check_entries(token, brackets)
            if token == "{":
                self._guess_block(first, token)
                return next(tokens)
            if token == "}" and self.blocks.open[-1].brace.line == token.line:
                return token
            if token == ";" and not brackets:
                return next(tokens)
            if token in CLOSERS and len(brackets) < limits.NESTING.most:
                brackets.append(token)
            elif token in CLOSERS.values() and brackets:
                brackets.pop()
            elif token == "}" or (token.type == STRAY and "}" in token):
                self.blocks.in_doubt = True
            last = token
        is_indented = token and reader.indent(token) > reader.indent(first)
        return self._after_statement(first, token, bool(is_indented))

    def _check_entries(self, first: Token, brackets: list[Token]) -> None:
        """Looks for a mistake in a further line of a long list."""
        self._spend(_TRIAL)
        before = "let x = " + "".join("f(" if bracket == "(" else "[" for bracket in brackets)
        entries, depth = [], len(brackets)
        for token in self._line(first):
            depth += (token in CLOSERS) - (token in CLOSERS.values())
            if token.type == END or not token or not depth:
                break
            entries.append(token)
        tokens = chain(list(lexer().tokens(before))[:-1], entries)
        if (refused := first_refused(tokens, "block")) and refused not in CLOSERS.values():
            self._report(advice.unexpected(refused))

    def _after_statement(self, first: Token, following: Token, is_indented: bool = False) -> Token:
        if _is_header(first) or is_indented:
            self._guess_block(first, first)
        return following

    def _guess_block(self, first: Token, brace: Token) -> None:
        """Opens a block for a broken first line, so that the statements in it are still read."""
        reader, line = self.reader, self._line(first)
        if reader.context == "test":  # no block can be in a test
            if brace == "{" and reader.indent(first) <= self.blocks.open[-1].indent:
                self._close_until("block", first)
            else:
                self.blocks.in_doubt = True
                return
        if len(self.blocks.open) > limits.NESTING.most:
            raise _GiveUpError
        if reader.context == "file":
            has_name = len(line) > 1 and line[1].type != STRAY and line[1].isidentifier()
            words = [
                first if first in DEFINITIONS else "circuit",
                line[1] if has_name else _NO_NAME,
            ]
            self.blocks.forget()
            reader.guess_block(words, line[1] if has_name else first, reader.indent(first))
        else:
            words = ["test"] if self._holds_rows(first, brace) else ["if", "0"]
            reader.guess_block(words, brace, reader.indent(first))

    def _holds_rows(self, first: Token, brace: Token) -> bool:
        """Whether the block is a test: in its first statement, a `:` follows the name."""
        if _is_header(first):
            return first == "test"
        tokens = islice(self._tokens(brace), 1, _LOOKAHEAD)
        inner = (t for t in tokens if t != "\n" and (brace == "{" or t.line > first.line))
        return next((t for t in inner if t in (":", "=", "->", "-|", "{", "}")), "") == ":"


def _is_header(first: Token) -> bool:
    return first in OPEN_A_BLOCK
