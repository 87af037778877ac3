"""Speaks the Language Server Protocol. It builds no circuit itself, so it answers quickly."""

import asyncio
import json
import os
from collections.abc import Iterable
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from mpsim.lsp.completion import Choice, choices
from mpsim.lsp.cursor import WORD, Cursor
from mpsim.lsp.hover import hover_text
from mpsim.lsp.lookup import Lookup
from mpsim.lsp.positions import Lines
from mpsim.lsp.results import Problem
from mpsim.lsp.scheduler import Document, Scheduler
from mpsim.support.files import Folders, PathLike, identity

_MOST_PROBLEMS = 200
_MOST_CHOICES = 1_000
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
_ICONS = {
    types.CompletionItemKind.Keyword: ["keyword"],
    types.CompletionItemKind.Class: ["circuit", "fsm", "logic"],
    types.CompletionItemKind.Module: ["import", "part"],
    types.CompletionItemKind.Field: ["input", "output"],
    types.CompletionItemKind.Variable: ["cell"],
    types.CompletionItemKind.Constant: ["parameter", "let", "for"],
    types.CompletionItemKind.EnumMember: ["state", "symbol"],
    types.CompletionItemKind.Function: ["function"],
    types.CompletionItemKind.File: ["file"],
}


def language_server(*, include: Iterable[PathLike] = ()) -> None:
    """Runs the language server on standard input and output, until the editor stops it.

    An editor starts it, to show errors and failing tests while you type, and to explain, find and
    complete names.

    Args:
        include: more folders from which the open files may import, or read matrices.

    Raises:
        MpsimError: an entry of `include` is not a folder.
    """
    _Server([folder.absolute() for folder in Folders(Path(), include).include]).start_io()


class _Server(LanguageServer):
    def __init__(self, include: list[Path]) -> None:
        # The editor sends whole texts, because pygls would count lines differently in an edit.
        super().__init__("mpsim", version("mpsim"), types.TextDocumentSyncKind.Full)
        self._scheduler = Scheduler(include, self._publish)
        self._documents = self._scheduler.documents
        self._checking: asyncio.Task[None] | None = None
        completing = types.CompletionOptions(trigger_characters=["."])
        for method, handler, options in (
            (types.TEXT_DOCUMENT_DID_OPEN, _Server._open, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, _Server._change, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, _Server._close, None),
            (types.TEXT_DOCUMENT_DID_SAVE, _Server._check_all, None),
            (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, _Server._check_all, None),
            (types.TEXT_DOCUMENT_HOVER, _Server._hover, None),
            (types.TEXT_DOCUMENT_DEFINITION, _Server._definition, None),
            (types.TEXT_DOCUMENT_COMPLETION, _Server._complete, completing),
        ):
            self.feature(method, options)(partial(handler, self))

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._checking = self._checking or asyncio.create_task(self._scheduler.run())
        item = params.text_document
        # A text that was never saved has no folder, so it can import only from the library.
        path = Path(to_fs_path(item.uri) or Path(os.devnull, item.uri.encode().hex(), "unsaved.mp"))
        self._documents[item.uri] = Document(item.uri, path, item.text, item.version)
        self._scheduler.changed(self._documents[item.uri])

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        document = self._documents[params.text_document.uri]
        document.text = self.workspace.get_text_document(document.uri).source
        document.version = params.text_document.version
        self._scheduler.changed(document)

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._documents.pop(params.text_document.uri, None):
            self._scheduler.changed(document)
            self._publish(document, [])

    def _check_all(self, params: Any) -> None:
        """A file on the disk has changed, and any open file may be waiting for it."""
        for document in self._documents.values():
            self._scheduler.schedule(document)

    def _publish(self, document: Document, problems: list[Problem]) -> None:
        locate = cache(partial(self._file, document))
        diagnostics = []
        for problem in list(dict.fromkeys(problems))[:_MOST_PROBLEMS]:
            related = []
            for place, message in problem.related:
                uri, lines = locate(place.file, place.text)
                location = types.Location(uri, lines.range_of(place))
                related.append(types.DiagnosticRelatedInformation(location, message))
            diagnostics.append(
                types.Diagnostic(
                    range=locate(str(document.path), "")[1].range_of(problem.place),
                    message=problem.message,
                    severity=_SEVERITIES[problem.severity],
                    source="mpsim",
                    related_information=related or None,
                )
            )
        params = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        self.text_document_publish_diagnostics(params)

    def _file(self, document: Document, name: str, text: str) -> tuple[str, Lines]:
        """The address and the lines of the file that a place in `document` names."""
        path, codec = document.outline.paths.get(name, Path(name)), self.workspace.position_codec
        for other in (document, *self._documents.values()):
            if identity(other.path) == identity(path):
                return other.uri, Lines(other.text, codec)
        return Path(os.path.abspath(path)).as_uri(), Lines(text, codec)  # noqa: PTH100

    async def _lookup(self, params: Any, *, with_facts: bool = False) -> tuple[Lookup, Lines]:
        document = self._documents[params.text_document.uri]
        lines = Lines(document.text, self.workspace.position_codec)
        cursor = Cursor(lines.text, lines.offset(params.position))
        # Some ports are known only from the facts.
        await document.wait_for_outline(with_facts=with_facts or bool(cursor.owners()))
        return Lookup(document.outline, cursor, str(document.path)), lines

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        lookup, lines = await self._lookup(params, with_facts=True)
        if (symbol := lookup.symbol()) is None:
            return None
        abilities = self.client_capabilities.text_document
        formats = abilities and abilities.hover and abilities.hover.content_format
        kind = formats[0] if formats else types.MarkupKind.PlainText
        text = hover_text(lookup, symbol, as_markdown=kind == types.MarkupKind.Markdown)
        word = lookup.cursor.word
        return types.Hover(types.MarkupContent(kind, text), lines.between(word.start, word.end))

    async def _definition(self, params: types.DefinitionParams) -> types.Location | None:
        document = self._documents[params.text_document.uri]
        if (symbol := (await self._lookup(params))[0].symbol()) is None:
            return None
        place = symbol.place
        uri, lines = self._file(document, place.file, place.text)
        return types.Location(uri, lines.range_of(place))

    async def _complete(self, params: types.CompletionParams) -> types.CompletionList:
        lookup, lines = await self._lookup(params)
        cursor, found = lookup.cursor, list(dict.fromkeys(choices(lookup)))
        if is_long := len(found) > _MOST_CHOICES:
            typed = cursor.text[cursor.word.start : cursor.offset].lstrip('"')
            found = [choice for choice in found if choice.name.startswith(typed)][:_MOST_CHOICES]
        is_quoted = cursor.word.text.startswith('"')
        # An editor has usually added the closing quote, which must not be there twice.
        is_closed = is_quoted and cursor.text[cursor.offset : cursor.word.end] == '"'
        replaced = lines.between(cursor.word.start, cursor.offset + is_closed)
        return types.CompletionList(is_long, [_item(c, replaced, is_quoted) for c in found])


def _item(choice: Choice, replaced: types.Range, is_quoted: bool) -> types.CompletionItem:
    text = choice.name
    if is_quoted or not (text.isidentifier() or (choice.kind == "symbol" and WORD.fullmatch(text))):
        text = json.dumps(text, ensure_ascii=False)
    return types.CompletionItem(
        choice.name,
        kind=next(icon for icon, kinds in _ICONS.items() if choice.kind in kinds),
        detail=choice.kind,
        filter_text=text if is_quoted else choice.name,
        text_edit=types.TextEdit(replaced, text),
    )
