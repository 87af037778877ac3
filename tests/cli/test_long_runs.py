import json

import numpy as np
from distributed import Client, LocalCluster

import mpsim
from mpsim.cli.output import progress
from mpsim.formats.traces import text as traces
from tests.helpers import EXAMPLES, SCALER


def test_every_format_streams_the_same_ticks(cli, folder, monkeypatch):
    monkeypatch.setattr(traces, "_MOST_IN_MEMORY", 1_000)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    for name in ("t.csv", "t.json", "t.txt"):
        result = cli("run", SCALER, "-i", "s=random:0.5", "--ticks", 25_000, "-o", name)
        assert (result.code, "of at most 25,000" in result.err) == (0, True)
    tick, s, r = np.loadtxt("t.csv", int, delimiter=",", skiprows=1).T
    assert np.array_equal(tick, np.arange(25_000))
    assert np.array_equal(np.cumsum(r)[1:], np.cumsum(s)[:-1] // 2)
    assert json.loads((folder / "t.json").read_text())["signals"] == {
        "s": s.tolist(),
        "r": r.tolist(),
    }
    rows = [
        line[6:]
        for line in (folder / "t.txt").read_text(encoding="utf-8").splitlines()
        if line[:1] == "r"
    ]
    assert "".join(rows)[::2] == "".join("▁▇"[bit] for bit in r)


def test_a_sweep_on_a_dask_cluster():
    def last_carry(circuit):
        return mpsim.Simulator(circuit, "reference").run({"pulse": [1] * 64}, 80)

    circuits = [mpsim.load(EXAMPLES["basics/counter.mp"], {"bits": bits}) for bits in (2, 3, 4)]
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        found = client.gather(client.map(last_carry, circuits))
    assert [trace["carry"][:, -1].sum() for trace in found] == [16, 8, 4]
