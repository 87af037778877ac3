"""For each line on its input: runs `drive.npy`, saves `trace.npy` and prints the seconds."""

import contextlib
import sys
import time
from types import SimpleNamespace

import numpy as np
from scipy import sparse

net = SimpleNamespace(**np.load("net.npz"))
size, inputs = net.init.size, int(net.inputs)
# SuperNeuroMAT refuses parallel fibers, so they are added up.
matrix = sparse.csr_array(
    (net.weight.astype(float), (net.source, net.target)), (size, size)
).tocoo()


def brian2(ticks):
    import brian2 as b

    b.set_device("cpp_standalone", directory="build", build_on_run=False)
    b.defaultclock.dt = b.ms
    drive = b.TimedArray(np.zeros((ticks, max(inputs, 1))), dt=b.ms)
    cells = b.NeuronGroup(size, "v : 1\nth : 1 (constant)\ns : boolean", threshold="s")
    cells.th, cells.v = net.threshold, net.threshold - 1 + net.init
    cells.run_regularly("s = v >= th\nv = 0", when="before_thresholds")
    if inputs:
        given = cells[:inputs]
        given.run_regularly("s = drive(t, i) > 0", when="before_thresholds", order=1)
    fibers = b.Synapses(cells, cells, "w : 1 (constant)", on_pre="v_post += w")
    fibers.connect(i=matrix.row, j=matrix.col)
    fibers.w = matrix.data
    monitor = b.SpikeMonitor(cells[int(net.outputs[0]) : int(net.outputs[-1]) + 1])
    b.run(ticks * b.ms, namespace={"drive": drive})
    b.device.build(directory="build", run=False, with_output=False)

    def run(rows):
        b.device.run(with_output=False, run_args={drive: rows.astype(float)} if inputs else None)
        trace = np.zeros((ticks, net.outputs.size), np.int8)
        trace[np.rint(monitor.t[:] / b.ms).astype(int), monitor.i[:]] = 1
        return trace, b.device._last_run_time

    return run


def superneuromat(ticks):
    from superneuromat import SNN

    snn = SNN()
    for k, threshold in enumerate(net.threshold.tolist()):
        snn.create_neuron(threshold=0.5 if k < inputs else threshold - 0.5, leak=np.inf)
    for source, target, weight in zip(
        matrix.row.tolist(), matrix.col.tolist(), matrix.data, strict=True
    ):
        snn.create_synapse(source, target, weight)
    snn.manual_setup = True

    def run(rows):
        snn.reset()
        for tick, k in np.argwhere(rows).tolist():
            snn.add_spike(tick, k, 1.0)
        for k in range(inputs, size):
            snn.add_spike(0, k, float(net.threshold[k] - 1 + net.init[k]))
        snn.setup(sparse=size > 200)
        snn.setup_input_spikes(ticks)
        began = time.perf_counter()
        snn.simulate(ticks, use="cpu" if size > 200 else "jit")
        seconds = time.perf_counter() - began
        return np.array(snn.spike_train, np.int8)[:, net.outputs], seconds

    return run


run = None
for _ in sys.stdin:
    rows = np.load("drive.npy")
    with contextlib.redirect_stdout(sys.stderr):
        run = run or {"brian2": brian2, "superneuromat": superneuromat}[sys.argv[1]](len(rows))
        trace, seconds = run(rows)
    np.save("trace.npy", trace)
    print(seconds, flush=True)
