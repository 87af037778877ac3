from distributed import Client, LocalCluster

import mpsim
from tests.helpers import EXAMPLES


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
