"""The factor by which a trained net's weights are larger than those of its learning rule."""

from mpsim.circuit.circuit import Circuit

# A Hopfield net has whole weights, so that rounding errors cannot change a weighted sum of 0.
_SCALES = dict.fromkeys(("projection", "ridge", "storkey"), 2**30)


def weight_scale(circuit: Circuit) -> int:
    """The factor follows from `meta model` and `meta rule`. It is 1 for all other circuits."""
    is_hopfield = circuit.meta.get("model") == "hopfield"
    return _SCALES.get(str(circuit.meta.get("rule")), 1) if is_hopfield else 1
