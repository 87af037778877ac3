"""RISP as its documents describe it, with a queue of spikes. It does not use mpsim."""

import math
from collections import defaultdict


def _by_name(data, kind, item):
    return {p["name"]: item["values"][p["index"]] for p in data["Properties"][f"{kind}_properties"]}


def spikes(data, stimulus, steps):
    """For each neuron, whether it fires at each time. `stimulus` has a row for each input."""
    params = data["Associated_Data"]["proc_params"]
    neurons = {node["id"]: _by_name(data, "node", node) for node in data["Nodes"]}
    leaving, queue = defaultdict(list), defaultdict(lambda: defaultdict(int))
    for edge in data["Edges"]:
        leaving[edge["from"]].append((edge["to"], _by_name(data, "edge", edge)))
    value = params.get("spike_value_factor", params.get("max_weight"))
    for number, row in zip(data["Inputs"], stimulus, strict=True):
        for time in (time for time, bit in enumerate(row) if bit):
            queue[time][number] += math.floor(value) if params["discrete"] else value
    charge, fired = dict.fromkeys(neurons, 0), {number: [0] * steps for number in neurons}
    for time in range(steps):
        for number, amount in queue[time].items():
            own = neurons[number]
            leaks = {"none": 0, "all": 1, "configurable": own.get("Leak")}[params["leak_mode"]]
            charge[number] = (0 if leaks else max(charge[number], params["min_potential"])) + amount
            surplus = charge[number] - own["Threshold"]
            if surplus > 0 or (surplus == 0 and params["threshold_inclusive"]):
                charge[number], fired[number][time] = 0, 1
                for target, synapse in leaving[number]:
                    weight = synapse["Weight"]
                    weight = params["weights"][weight] if "weights" in params else weight
                    queue[time + synapse["Delay"]][target] += weight
    return fired


def check_loadable(data):
    """What RISP demands of a network with whole numbers, before it runs one."""
    keys = {"Properties", "Nodes", "Edges", "Inputs", "Outputs", "Network_Values"}
    assert data.keys() == keys | {"Associated_Data"}
    params = data["Associated_Data"]["proc_params"]
    assert params["discrete"]
    assert params["min_potential"] <= 0
    wanted = {
        "node": [("Threshold", "I", params["min_threshold"], params["max_threshold"])],
        "edge": [
            ("Weight", "I", params["min_weight"], params["max_weight"]),
            ("Delay", "I", 1, params["max_delay"]),
        ],
    }
    wanted["node"] += [("Leak", "B", 0, 1)] * (params["leak_mode"] == "configurable")
    for kind, items in (("node", data["Nodes"]), ("edge", data["Edges"])):
        listed = sorted(data["Properties"][f"{kind}_properties"], key=lambda p: p["index"])
        found = [(p["name"], chr(p["type"]), p["min_value"], p["max_value"]) for p in listed]
        assert found == wanted[kind]
        for item in items:
            for value, (_, _, least, most) in zip(item["values"], found, strict=True):
                assert isinstance(value, int)
                assert least <= value <= most
    ends = [(edge["from"], edge["to"]) for edge in data["Edges"]]
    for listed in (ends, data["Inputs"], data["Outputs"], [n["id"] for n in data["Nodes"]]):
        assert len(set(listed)) == len(listed)
