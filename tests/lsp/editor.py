"""An editor, made of pygls's client, that talks to a real `mpsim lsp` process."""

import asyncio
import os
import re
import sys
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

import mpsim

CURSOR = "‸"
_GIVE_UP = 45  # seconds; only a failing test waits this long


def units(text):
    return len(text.encode("utf-16-le")) // 2


def marked(text, where):
    """The part of the text that an editor marks for a range, and its line, counted from 1."""
    line = re.split("\r\n|\r|\n", text)[where.start.line].encode("utf-16-le")
    return line[2 * where.start.character : 2 * where.end.character].decode(
        "utf-16-le"
    ), where.start.line + 1


class Editor:
    def __init__(self, folder, *arguments):
        self._runner = asyncio.Runner()
        self._client = client = LanguageClient("editor", "1")
        self._versions, self._published, self.texts = {}, {}, {}

        @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def publish(params):
            self._published[params.uri] = params

        env = os.environ | {"PYTHONPATH": str(Path(mpsim.__file__).parents[1])}
        command = [sys.executable, "-P", "-m", "mpsim", "lsp", *map(str, arguments)]
        self._run(client.start_io(*command, cwd=folder, env=env))
        self.process = psutil.Process(client._server.pid)
        hover = types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown])
        abilities = types.ClientCapabilities(
            text_document=types.TextDocumentClientCapabilities(hover=hover)
        )
        self._run(client.initialize_async(types.InitializeParams(abilities)))
        self._notify(client.initialized, types.InitializedParams())

    def _run(self, work):
        return self._runner.run(asyncio.wait_for(work, _GIVE_UP))

    def _notify(self, method, params):
        async def send():
            method(params)

        self._run(send())

    def until(self, look, is_wanted=bool):
        """Looks again and again, and returns the first thing that is wanted."""
        for _ in range(_GIVE_UP * 20):
            if is_wanted(found := look()):
                return found
            self._run(asyncio.sleep(0.05))
        raise AssertionError(f"gave up waiting; the last answer was {found}")

    def type(self, file, text):
        """Opens a file with this text, or replaces its text. It is not saved."""
        uri = file if isinstance(file, str) else file.as_uri()
        version = self._versions[uri] = self._versions.get(uri, 0) + 1
        if uri in self.texts:
            name = types.VersionedTextDocumentIdentifier(version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self._notify(
                self._client.text_document_did_change,
                types.DidChangeTextDocumentParams(name, [change]),
            )
        else:
            item = types.TextDocumentItem(uri, "mpsim", version, text)
            self._notify(self._client.text_document_did_open, types.DidOpenTextDocumentParams(item))
        self.texts[uri] = text
        return uri

    def close(self, uri):
        del self.texts[uri]
        params = types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
        self._notify(self._client.text_document_did_close, params)

    def changed_on_disk(self, path):
        event = types.FileEvent(path.as_uri(), types.FileChangeType.Changed)
        self._notify(
            self._client.workspace_did_change_watched_files,
            types.DidChangeWatchedFilesParams([event]),
        )

    def problems(self, uri, count):
        """Waits until the newest text has this many."""

        def look():
            found = self._published.get(uri)
            return (
                list(found.diagnostics) if found and found.version == self._versions[uri] else None
            )

        return self.until(look, lambda found: found is not None and len(found) == count)

    def _ask(self, method, params, file, text):
        """Types the text if it is new, and asks about the position of `CURSOR` in it."""
        uri, clean = file.as_uri(), text.replace(CURSOR, "")
        if self.texts.get(uri) != clean:
            self.type(uri, clean)
            self.until(
                lambda: (
                    uri in self._published and self._published[uri].version == self._versions[uri]
                )
            )
        lines = re.split("\r\n|\r|\n", text.partition(CURSOR)[0])
        position = types.Position(len(lines) - 1, units(lines[-1]))
        return self._run(
            method(params(text_document=types.TextDocumentIdentifier(uri), position=position))
        )

    def hover(self, file, text):
        found = self._ask(self._client.text_document_hover_async, types.HoverParams, file, text)
        return found.contents.value if found else ""

    def definition(self, file, text):
        return self._ask(
            self._client.text_document_definition_async, types.DefinitionParams, file, text
        )

    def complete(self, file, text):
        found = self._ask(
            self._client.text_document_completion_async, types.CompletionParams, file, text
        )
        return {item.label: item for item in found.items}

    def quit(self):
        """Returns what the server printed to standard error."""
        if self._client._server.returncode is None and self.process.is_running():
            self._run(self._client.shutdown_async(None))
            self._notify(self._client.exit, None)
        printed = self._run(self._client._server.stderr.read())
        self._run(self._client.stop())
        self._runner.close()
        return printed.decode()
