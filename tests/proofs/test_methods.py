"""Every method against an exhaustive search that shares no code with the prover."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mpsim
from mpsim.loading import parse_design
from mpsim.proofs.methods.portfolio import METHODS
from tests.generators import random_circuits as rc
from tests.generators import random_machines as machines
from tests.proofs.oracle import first_difference, mutants, showing

designs = rc.designs(orders=("sync", "sequential"), delays=(1, 1, 1, 2)).filter(
    lambda design: len(design.cells()) <= 6 and len(design.inputs) <= 2
)


@given(st.data(), designs)
def test_verdicts_and_lengths_are_those_of_an_exhaustive_search(data, design):
    mutant, watched = data.draw(mutants(design)), data.draw(st.sampled_from(list(design.cells())))
    wanted = first_difference(design, mutant, watched)
    for method in METHODS[:5]:  # test_large_circuits.py has the others
        may_not_end = method == "bmc" and wanted is None
        verdict = mpsim.verify(
            showing(mutant, watched),
            showing(design, watched),
            lag=0,
            from_tick=0,
            method=method,
            timeout=0.02 if may_not_end else 60,
        )
        if wanted is None:
            assert isinstance(verdict, mpsim.Proved) or (
                may_not_end and isinstance(verdict, mpsim.Undecided)
            )
        else:
            assert verdict.tick == wanted
            assert {len(values) for values in verdict.inputs.values()} == {wanted + 1}
            runs = (
                rc.by_definition(d, verdict.inputs, wanted + 1)[watched][-1]
                for d in (design, mutant)
            )
            assert (verdict.expected, verdict.got) == tuple(runs)


any_machines = (
    machines.symbol_machines
    | machines.wire_machines("input w, x[2]")
    | machines.wire_machines("input x[3]; enable go")
)


@pytest.mark.parametrize("method", ["search", "pdr"])
@settings(max_examples=settings().max_examples // 3)
@given(any_machines, st.booleans())
def test_a_machine_is_proved_against_its_net(method, spec, hold):
    machine = parse_design(spec.source())
    verdict = mpsim.verify(machine, machine, hold=hold, method=method)
    assert (type(verdict), verdict.lag) == (mpsim.Proved, 2)


@given(
    machines.transducers(machines.SYMBOLS, "abc", str.__eq__), st.data(), st.sampled_from(METHODS)
)
def test_two_machines_differ_first_where_their_words_do(spec, data, method):
    k, other_target = data.draw(st.integers(0, len(spec.rows))), data.draw(machines.states)
    rows = [
        (s, g, other_target if (s, g) == spec.rows[k % len(spec.rows)][:2] else t, e)
        for s, g, t, e in spec.rows
    ]
    other = spec._replace(rows=rows)
    words = (word for length in range(6) for word in product("abc", repeat=length))
    word = next(
        (
            w
            for w in words
            if list(spec.answers(w, str.__eq__)) != list(other.answers(w, str.__eq__))
        ),
        None,
    )
    verdict = mpsim.verify(
        parse_design(other.source()),
        parse_design(spec.source()),
        method=method,
        timeout=60 if word else 0.05,
    )
    if word:
        assert (verdict.tick, len(verdict.inputs["s_a"])) == (len(word) + 1, len(word))
    else:
        assert not isinstance(verdict, mpsim.Refuted) or verdict.tick > 6
