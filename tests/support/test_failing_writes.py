"""A full disk, a signal, a closed pipe or a second run loses nothing."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import mpsim
from mpsim import models
from mpsim.support.files import bundled
from tests.helpers import EXAMPLES, MODELS, SCALER, posix_only

LETTERS = MODELS / "letters.txt"
LONG_RUN = "run", SCALER, "-i", "s=random:0.5", "--ticks", 10**15
PRINTING = [("run", SCALER, "-i", "s=1"), ("--help",), ("train", "mlp", "--help"), ("--version",)]
# `check` on this compiles one small kernel.
WITH_A_KERNEL = "circuit c { input x; output y = m[0]; cell m[1100]; x -> m; m -> m all }"


def start(*words, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | settings
    return subprocess.Popen([sys.executable, "-m", "mpsim", *map(str, words)], **settings)


def finish(process):
    out, err = process.communicate()
    assert "Traceback" not in err
    assert "Exception ignored" not in err
    return process.returncode, out, err


def with_room_for(size):
    resource = pytest.importorskip("resource")
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "run {scaler} -i s=random:0.5 --ticks 9999 -o old.csv",
        "run {scaler} -i s=1101 -o old.svg",
        "draw {scaler} -o old.svg",
        "view {scaler} -o old.html",
        "convert net.mp old.json",
        "train bgn {letters} -o net.mp",
        "train hopfield {letters} -o net.mp --rule hebb --plot old.svg",
        "recall net.mp {letters} --noise 0.1 --trials 9 -o old.csv",
    ],
)
def test_a_full_disk_leaves_every_file_as_it_was(cli, write, folder, command):
    assert cli("train", "hopfield", LETTERS, "-o", "net.mp").code == 0
    for suffix in ("csv", "svg", "html", "json"):
        write(f"old.{suffix}", "old")
    before = contents(folder)
    words = [word.format(scaler=SCALER, letters=LETTERS) for word in command.split()]
    code, _, err = finish(start(*words, preexec_fn=with_room_for(3_000)))
    assert (code, "cannot write" in err, contents(folder)) == (2, True, before)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.parametrize("words", PRINTING)
def test_a_full_standard_output_is_one_error(words):
    with Path("/dev/full").open("w") as full:
        code, _, err = finish(start(*words, stdout=full))
    assert (code, err) == (2, "error: cannot write `standard output`: no space left on device\n")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(folder, unbuffered):
    settings = {"env": os.environ | {"PYTHONUNBUFFERED": unbuffered}}
    with (folder / "net.mp").open("w") as small:
        words = "compile", "--regex", "(a|b)*abbab"
        code, _, err = finish(start(*words, stdout=small, preexec_fn=with_room_for(50), **settings))
    assert (code, err) == (2, "error: cannot write `standard output`: file too large\n")


@posix_only
@pytest.mark.parametrize("words", PRINTING)
def test_a_closed_standard_output_is_one_error(words):
    code, _, err = finish(start(*words, preexec_fn=lambda: os.close(1)))
    assert (code, err) == (2, "error: cannot write `standard output`: bad file descriptor\n")


@posix_only
def test_a_file_is_written_with_every_standard_stream_closed(folder):
    words = "run", SCALER, "-i", "s=110", "--ticks", 3, "-o", "t.csv"
    assert finish(start(*words, preexec_fn=lambda: os.closerange(0, 3)))[0] == 0
    assert (folder / "t.csv").read_text() == "tick,s,r\n0,1,0\n1,1,0\n2,0,1\n"


@posix_only
@pytest.mark.parametrize("words", [("run", "missing.mp"), ("no_such_command",)])
@pytest.mark.parametrize(
    "spoil", [lambda: os.close(2), lambda: os.dup2(os.open(os.devnull, os.O_RDONLY), 2)]
)
def test_an_error_that_cannot_be_shown_keeps_its_exit_code(folder, words, spoil):
    assert finish(start(*words, preexec_fn=spoil))[:2] == (2, "")


@posix_only
def test_help_for_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    code, _, err = finish(start("--help", stdout=writing))
    os.close(writing)
    assert (code, err) == (128 + signal.SIGPIPE, "")


def test_the_command_works_with_numbas_compiler_turned_off():
    words = "run", SCALER, "-i", "s=110", "--ticks", 3, "--engine", "event", "--format", "csv"
    code, out, _ = finish(start(*words, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}))
    assert (code, out) == (0, "tick,s,r\n0,1,0\n1,1,0\n2,0,1\n")


def test_a_program_is_told_that_numbas_compiler_is_turned_off():
    script = """
import sys, mpsim
for engine in ("event", "table", "vector", "packed"):
    try:
        mpsim.Simulator(mpsim.load(sys.argv[1]), engine).run_batch({"s": [[1, 1, 0]]})
    except mpsim.MpsimError as error:
        print("NUMBA_DISABLE_JIT" in error.message)
"""
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    out = subprocess.check_output([sys.executable, "-c", script, SCALER], env=env)
    assert out.split() == [b"True"] * 4


@posix_only
@pytest.mark.parametrize(
    ("engine", "name"),
    [("auto", "SIGINT"), ("event", "SIGINT"), ("event", "SIGTERM"), ("auto", "SIGHUP")],
)
def test_a_signal_ends_an_endless_run_and_leaves_the_old_file(write, folder, engine, name):
    sent = signal.Signals[name]
    # A shell's background job ignores Ctrl-C, and this process would inherit that and never end.
    heeding = {"preexec_fn": lambda: signal.signal(sent, signal.SIG_DFL)}
    process = start(*LONG_RUN, "-o", write("t.csv", "old"), "--engine", engine, **heeding)
    while process.poll() is None and sum(p.stat().st_size for p in folder.glob(".mpsim*")) < 10**7:
        time.sleep(0.05)
    process.send_signal(sent)
    assert (finish(process)[0], contents(folder)) == (128 + sent, {"t.csv": b"old"})


@posix_only
def test_ctrl_c_in_the_solver_can_be_caught_again_and_again():
    """Ten pigeons do not fit in nine holes, and a solver needs long to see that."""
    script = """
import os, signal, subprocess
from itertools import combinations
from mpsim.proofs.logic.gates import Logic
from mpsim.proofs.logic.sat import Solver

for _ in range(3):
    solver = Solver(logic := Logic())
    seats = [[logic.input() for _ in range(14)] for _ in range(15)]
    for row in seats:
        solver.add(*row)
    for a, b in (pair for hole in zip(*seats) for pair in combinations(hole, 2)):
        solver.add(a ^ 1, b ^ 1)
    try:
        subprocess.Popen(f"sleep 0.3; kill -INT {os.getpid()}", shell=True)
        list(solver.solve([], 0))
    except KeyboardInterrupt:
        print("caught")
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60) == b"caught\n" * 3


def test_ctrl_c_in_a_callback_from_c_is_not_lost(write, folder):
    script = """
import ctypes, signal, sys
from mpsim.cli import main
from mpsim.views import trace_formats

def interrupted(*_):
    ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
    yield "new"

trace_formats.csv_pieces = interrupted
main()
"""
    words = "run", SCALER, "-i", "s=1", "-o", write("t.csv", "old")
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True)
    assert (done.returncode, done.stderr, contents(folder)) == (130, b"", {"t.csv": b"old"})


def test_ctrl_c_while_a_memory_is_tested_leaves_the_old_net(cli, folder, monkeypatch):
    cli("train", "hopfield", LETTERS, "-o", "net.mp")
    before = contents(folder)
    monkeypatch.setattr(
        "mpsim.models.memories.training.assess", lambda *_: signal.raise_signal(signal.SIGINT)
    )
    assert (cli("train", "bgn", LETTERS, "-o", "net.mp").code, contents(folder)) == (130, before)


@pytest.mark.parametrize(("kind", "data"), [("lms", MODELS / "nand.csv"), ("bgn", LETTERS)])
def test_a_diverged_net_does_not_replace_a_good_one(cli, folder, kind, data):
    cli("train", kind, data, "-o", "net.mp")
    before = contents(folder)
    assert cli("train", kind, data, "-o", "net.mp", "--rate", 1000).code == 1
    assert contents(folder).items() >= before.items()
    assert mpsim.load("net.diverged.mp").name == kind


@posix_only
@pytest.mark.parametrize(
    "words", [(*LONG_RUN, "--format", "csv"), ("table", EXAMPLES["std/adders.mp"], "--set", "n=7")]
)
def test_a_closed_pipe_ends_quietly(words):
    with start(*words) as process:
        process.stdout.readline()
        process.stdout.close()
        messages = [line for line in process.stderr if not line.startswith("ticks:")]
        assert (messages, process.wait()) == ([], 128 + signal.SIGPIPE)


def test_runs_at_once_leave_one_whole_net_each(folder):
    rules = {"a.mp": "hebb", "a.b.mp": "ridge", "A_.mp": "projection"}
    jobs = [*rules.items(), ("same.mp", "hebb"), ("same.mp", "ridge")]
    cold = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
    processes = [
        start("train", "hopfield", LETTERS, "-o", o, "--rule", r, env=cold) for o, r in jobs
    ]
    assert [finish(process)[0] for process in processes] == [0] * len(jobs)
    letters = models.read_patterns(LETTERS)
    for name in (*rules, "same.mp"):
        net = mpsim.load(name)
        alone = models.hopfield(letters, rules.get(name, net.meta["rule"]))
        assert np.array_equal(
            models.energy(net, letters.values), models.energy(alone, letters.values)
        )


@pytest.fixture
def install(write, folder):
    """A copy of the package, which a process in this folder imports. It has no caches yet."""
    unwanted = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(mpsim.__file__).parent, folder / "mpsim", ignore=unwanted)
    shutil.copytree(bundled("grammar"), folder / "mpsim" / "grammar", dirs_exist_ok=True)
    write("c.mp", WITH_A_KERNEL)
    own = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA", "XDG", "MPL"))}
    return own | {"HOME": str(folder / "home"), "NUMBA_DEBUG_CACHE": "1"}


def test_a_read_only_install_without_a_home(install, write, folder):
    # A file in the place of a folder stops even root.
    for package in folder.glob("mpsim/**/__init__.py"):
        package.with_name("__pycache__").touch()
    write("home", "")
    code, out, err = finish(start("check", "c.mp", env=install))
    assert (code, "1,211,100 fibers" in out, "saved" in out, err) == (0, True, False, "")


def test_compiled_code_is_cached_only_while_it_is_whole_and_current(install, folder):
    def loads_from_the_cache(**settings):
        code, out, _ = finish(start("check", "c.mp", env=install, **settings))
        assert (code, "latency 1" in out) == (0, True)
        return "data saved" not in out and "data loaded" in out

    assert not loads_from_the_cache(preexec_fn=with_room_for(3_000))
    assert not loads_from_the_cache()
    assert loads_from_the_cache()
    for damaged in ("*.nbi", "*.nbc"):
        for path in folder.rglob(damaged):
            os.truncate(path, 20)
        assert not loads_from_the_cache()
        assert loads_from_the_cache()
    with (folder / "mpsim" / "engines" / "shuffle.py").open("a") as callee:
        callee.write("# a later release\n")
    assert not loads_from_the_cache()


@pytest.mark.parametrize(
    "change",
    [
        "del caching.IndexDataCacheFile",
        "caching.IndexDataCacheFile.__init__ = lambda self, one_argument: None",
        "caching.FunctionCache.__init__ = lambda self, function: None",
        "caching.FunctionCache._index_key = None",
    ],
)
def test_a_change_in_numbas_private_classes_costs_only_the_cache(write, change):
    script = f"""
from numba.core import caching
from mpsim.support.jit import kernel
{change}

def double(n):
    return 2 * n

print(kernel(double)(21))
"""
    out = subprocess.check_output([sys.executable, write("changed.py", script)])
    assert out.split() == [b"42"]
