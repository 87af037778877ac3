"""The process that checks files. Unlike a thread, it can be stopped in the middle of any work."""

import asyncio
import os
import pickle
import queue
import struct
import sys
import threading
import traceback
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, BinaryIO

from mpsim import limits
from mpsim.errors import Place, spelling
from mpsim.lsp.results import Job, Problem, Result

_SIZE = struct.Struct("Q")


def _packed(message: object) -> bytes:
    content = pickle.dumps(message)
    return _SIZE.pack(len(content)) + content


class Worker:
    """The server's end of the process. A method raises EOFError if the process has ended."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        """Returns when the process is ready for a job."""
        if self._process is not None and self._process.returncode is None:
            return
        # `-P` keeps Python from running modules in the current folder, which may be a student's.
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        await self._receive()

    async def run(self, job: Job) -> AsyncIterator[Result]:
        assert self._process is not None
        assert self._process.stdin is not None
        self._process.stdin.write(_packed(job))
        while (result := await self._receive()) is not None:
            yield result

    async def _receive(self) -> Any:
        assert self._process is not None
        assert self._process.stdout is not None
        (size,) = _SIZE.unpack(await self._process.stdout.readexactly(_SIZE.size))
        return pickle.loads(await self._process.stdout.readexactly(size))

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        if process.stdout and not process.stdout.at_eof():
            with suppress(ProcessLookupError):
                process.kill()
        await process.communicate()


def _listen(stream: BinaryIO, jobs: queue.SimpleQueue[bytes]) -> None:
    """Ends the process as soon as the server is gone, even if the server was killed."""
    while header := stream.read(_SIZE.size):
        jobs.put(stream.read(*_SIZE.unpack(header)))
    os._exit(0)


def _work() -> None:
    # The pipes get new numbers, so that no library reads from them or prints into them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()

    def send(result: Result | None) -> None:
        replies.write(_packed(result))
        replies.flush()

    from mpsim.loading import parse
    from mpsim.lsp.checking import results_of

    # This loads the grammar and the libraries, so that the first job does not seem slow.
    parse("circuit first { input a; output a }")
    while True:
        send(None)
        job: Job = pickle.loads(jobs.get())
        spelling.set(job.spelling)
        try:
            for result in results_of(job):
                send(result)
        except Exception as error:
            traceback.print_exc()
            message = f"mpsim could not finish checking this file: {error!r}"
            send([Problem("note", message, Place(str(job.path)))])


if __name__ == "__main__":
    with limits.room_to_recurse():
        _work()
