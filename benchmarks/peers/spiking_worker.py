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


def brian2_steps(b):
    cells = b.NeuronGroup(size, "v : 1\nth : 1 (constant)\ns : boolean", threshold="s")
    cells.th, cells.v = net.threshold, net.threshold - 1 + net.init
    cells.run_regularly("s = v >= th\nv = 0", when="before_thresholds")
    return cells, "s = drive(t, i) > 0"


def brian2_integrators(b):
    cells = b.NeuronGroup(size, "v : 1", threshold=f"v >= {net.threshold[-1]}", reset="v = 0")
    cells.resetter["spike"].when = "after_thresholds"
    if net.leak:
        cells.run_regularly(f"v *= {1 - net.leak}", when="before_synapses")
    return cells, f"v = {net.threshold[-1]} * drive(t, i)"


def brian2(ticks):
    import brian2 as b

    b.set_device("cpp_standalone", directory="build", build_on_run=False)
    b.defaultclock.dt = b.ms
    drive = b.TimedArray(np.zeros((ticks, max(inputs, 1))), dt=b.ms)
    cells, driving = brian2_steps(b) if net.leak == 1 else brian2_integrators(b)
    if inputs:
        given = cells[:inputs]
        given.run_regularly(driving, when="before_thresholds", order=1)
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

    # Its leak takes away a fixed amount, so it can only lose all of the potential, or nothing.
    snn, leak = SNN(), {0: 0.0, 1: np.inf}[float(net.leak)]
    for k, threshold in enumerate(net.threshold.tolist()):
        snn.create_neuron(threshold=0.5 if k < inputs else threshold - 0.5, leak=leak)
    for source, target, weight in zip(
        matrix.row.tolist(), matrix.col.tolist(), matrix.data, strict=True
    ):
        snn.create_synapse(source, target, weight)
    snn.manual_setup = True

    def run(rows):
        snn.reset()
        for tick, k in np.argwhere(rows).tolist():
            snn.add_spike(tick, k, 1.0)
        for k in range(inputs, size if leak else 0):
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
