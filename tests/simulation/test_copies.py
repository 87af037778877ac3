"""Runs, steps, streams, resets and copies, in any order."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import mpsim
from mpsim.engines import catalogue
from tests.generators import random_circuits as rc
from tests.helpers import SCALER, bits, circuit, refusal

COPIERS = {
    "pickle": lambda simulator: pickle.loads(pickle.dumps(simulator)),
    "deepcopy": copy.deepcopy,
    "copy": copy.copy,
}
POSITIONS = st.integers(0, 3)


class Simulators(RuleBasedStateMachine):
    """A simulator and its copies, each with the inputs that it has had since tick 0.

    What each gives must be the end of one whole run of a new reference simulator on those inputs.
    """

    def __init__(self, engine):
        super().__init__()
        self.engine = engine

    @initialize(data=st.data(), seed=st.integers(0, 3))
    def build(self, data, seed):
        self.design, self.seed = data.draw(rc.designs_for(self.engine)), seed
        self.circuit = self.design.build()
        self.all = [(mpsim.Simulator(self.circuit, self.engine, seed), [])]

    def pick(self, position):
        return self.all[position % len(self.all)]

    def expected(self, past, stimulus, ticks):
        """Adds these ticks to `past`, and gives the reference's trace of them."""
        first = len(past)
        past += [{name: values[t] for name, values in stimulus.items()} for t in range(ticks)]
        whole = {name: [row[name] for row in past] for name in self.design.inputs}
        reference = mpsim.Simulator(self.circuit, "reference", self.seed)
        return reference.run(whole, watch="*").between(first, len(past))

    def check(self, simulator, past, stimulus, trace, may_stop=False):
        wanted = self.expected(past, stimulus, trace.ticks)
        assert (trace.first, simulator.tick) == (wanted.first, len(past))
        assert all(np.array_equal(trace[name], wanted[name]) for name in trace)
        if trace.ticks and self.engine != "auto":
            spec = catalogue.SPECS[self.engine]
            is_able = spec.stops_early if may_stop else spec.single
            assert simulator.engine == (self.engine if is_able else "event")

    @rule(data=st.data(), position=POSITIONS, ticks=st.integers(0, 9), watch=st.booleans())
    def run(self, data, position, ticks, watch):
        (simulator, past), stimulus = self.pick(position), data.draw(rc.stimuli(self.design, ticks))
        trace = simulator.run(stimulus, watch="*" if watch else ())
        assert trace.ticks == ticks
        self.check(simulator, past, stimulus, trace)

    @rule(data=st.data(), position=POSITIONS)
    def run_until(self, data, position):
        (simulator, past), stimulus = self.pick(position), data.draw(rc.stimuli(self.design, 6))
        fires = (self.expected(list(past), stimulus, 6)["g0"].reshape(6, -1) > 0).any(axis=1)
        trace = simulator.run(stimulus, 6, until="g0")
        assert (trace.ticks, trace.stopped) == (
            fires.argmax() + 1 if fires.any() else 6,
            any(fires),
        )
        self.check(simulator, past, stimulus, trace, may_stop=True)

    @rule(data=st.data(), position=POSITIONS)
    def step(self, data, position):
        (simulator, past), stimulus = self.pick(position), data.draw(rc.stimuli(self.design, 1))
        found = simulator.step({name: values[0] for name, values in stimulus.items()})
        wanted = self.expected(past, stimulus, 1)
        assert all(np.array_equal(found[name], wanted[name][0]) for name in ("g0", "shown"))

    @rule(
        data=st.data(),
        position=POSITIONS,
        taken=st.integers(1, 3),
        how=st.sampled_from([None, *COPIERS]),
    )
    def stream(self, data, position, taken, how):
        """Takes some pieces of two ticks, perhaps with a copy after each, and leaves the rest."""
        (simulator, past), stimulus = self.pick(position), data.draw(rc.stimuli(self.design, 6))
        with pytest.MonkeyPatch.context() as patch:
            columns = len(stimulus) + simulator.run(ticks=0).table.shape[1]
            patch.setattr("mpsim.simulation.runs._BLOCK_ENTRIES", 2 * columns)
            start = len(past)
            for _, piece in zip(range(taken), simulator.stream(stimulus), strict=False):
                assert 1 <= piece.ticks <= 2
                rest = {name: values[len(past) - start :] for name, values in stimulus.items()}
                self.check(simulator, past, rest, piece)
                if how:
                    self.all = [*self.all[-3:], (COPIERS[how](simulator), list(past))]

    @rule(position=POSITIONS)
    def reset(self, position):
        simulator, past = self.pick(position)
        simulator.reset()
        past.clear()

    @rule(position=POSITIONS, how=st.sampled_from(list(COPIERS)))
    def copy(self, position, how):
        simulator, past = self.pick(position)
        self.all = [*self.all[-3:], (COPIERS[how](simulator), list(past))]

    @rule(data=st.data(), position=POSITIONS)
    def run_batch(self, data, position):
        (simulator, _), stimulus = self.pick(position), data.draw(rc.stimuli(self.design, 4))
        batch = simulator.run_batch({name: [row] for name, row in stimulus.items()}, watch="*")
        assert np.array_equal(batch.table[0], self.expected([], stimulus, 4).table)
        assert self.engine in ("auto", simulator.engine)


@pytest.mark.parametrize("name", catalogue.ENGINES)
def test_any_order_of_calls_follows_the_reference(name):
    few = settings(max_examples=settings().max_examples // 6, stateful_step_count=20)
    run_state_machine_as_test(lambda: Simulators(name), settings=few)


@pytest.mark.parametrize("how", COPIERS)
@pytest.mark.parametrize("name", catalogue.ENGINES)
def test_a_copy_goes_on_as_the_original_does(name, how):
    original = mpsim.Simulator(mpsim.load(SCALER), name)
    original.run({"s": "111"})
    twin = COPIERS[how](original)
    for simulator in (twin, original):
        assert bits(simulator.run({"s": "1111"}, 9, until="r")["r"]) == "01"
        assert bits(simulator.run({"s": "1111"})["r"]) == "0101"
        assert simulator.tick == 9


@pytest.mark.parametrize("how", COPIERS)
@pytest.mark.parametrize("name", ["auto", "reference", "event"])
def test_a_copy_of_a_chaotic_net_rounds_as_the_original_does(name, how):
    rng, net = np.random.default_rng(0), mpsim.Circuit()
    cells = net.add_cell("x", 30, kind="bipolar", init=rng.normal(size=30))
    ends = rng.choice(cells, (2, 240))
    net.connect(*ends, weight=4 * rng.normal(size=240), delay=rng.integers(1, 6, 240), each=True)
    net.add_output("x")
    original = mpsim.Simulator(net, name)
    original.run(ticks=100)
    twin = COPIERS[how](original)
    trace = original.run(ticks=200)
    assert len(np.unique(trace["x"], axis=0)) == 200
    assert twin.run(ticks=200) == trace


@pytest.mark.parametrize("how", COPIERS)
def test_a_copy_of_a_run_that_broke_off_also_needs_a_reset(engine, how):
    simulator = mpsim.Simulator(circuit("cell A linear init 1; A -> A weight 1e200"), engine)
    assert "overflows" in str(refusal(simulator.run, ticks=9))
    twin = COPIERS[how](simulator)
    assert "reset" in str(refusal(twin.run, ticks=1))
    twin.reset()
    assert twin.run(ticks=2, watch="A")["A"].tolist() == [1, 1e200]


@pytest.mark.parametrize("move", [mpsim.Simulator.step, mpsim.Simulator.reset])
def test_a_stream_does_not_go_on_after_its_simulator_has_moved(move):
    simulator = mpsim.Simulator(mpsim.load(SCALER))
    pieces = simulator.stream({"s": mpsim.RandomBits(0.5)}, 10**7)
    next(pieces)
    move(simulator)
    assert "between two pieces" in str(refusal(next, pieces))
    assert simulator.run(ticks=1).ticks == 1
