"""Drives a stock Firefox, which Playwright cannot do, through WebDriver BiDi.

`Firefox` has the few methods of a Playwright page that the shared tests use.
"""

import json
import re
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from websockets.sync.client import connect

_KEYS = {"Enter": "\ue007", "End": "\ue010", "ArrowLeft": "\ue012", "ArrowRight": "\ue014"}


@contextmanager
def firefox(program, profile):
    # Fewer processes start more quickly.
    settings = ("fission.autostart", "dom.ipc.processPrelaunch.enabled")
    (profile / "user.js").write_text("".join(f'user_pref("{name}", false);\n' for name in settings))
    command = [program, "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"listening on (ws://\S+)", line) for line in process.stderr)
            with connect(f"{next(filter(None, found))[1]}/session", proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.kill()


class Firefox:
    def __init__(self, socket):
        self._socket, self.faults = socket, []
        self.keyboard = SimpleNamespace(press=lambda key: self._type([_KEYS.get(key, key)]))
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.getTree")["contexts"][0]["context"]
        size = {"width": 1366, "height": 768}
        self._call("browsingContext.setViewport", context=self._tab, viewport=size)

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(60)))["type"] == "event":
            self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self._call("input.performActions", context=self._tab, actions=[source])

    def _type(self, keys):
        self._act("key", [{"type": t, "value": key} for key in keys for t in ("keyDown", "keyUp")])

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        text = f"Promise.resolve({expression}).then(value => JSON.stringify(value ?? null))"
        target = {"context": self._tab}
        reply = self._call("script.evaluate", expression=text, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def _of(self, selector, member):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).{member}")

    def click(self, selector):
        box = self._of(selector, "getBoundingClientRect()")
        middle = {"x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", **middle}, *presses])

    def fill(self, selector, text):
        self.click(selector)
        self._of(selector, "select()")
        self._type(text)
