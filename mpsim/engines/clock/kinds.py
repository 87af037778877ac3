"""The kinds that this engine runs. Their rules use only arithmetic, `exp` and `tanh`."""

from mpsim.circuit import kinds

KINDS = (
    kinds.BIT_INPUT,
    kinds.REAL_INPUT,
    kinds.STEP,
    kinds.SIGN,
    kinds.SPIN,
    kinds.LINEAR,
    kinds.RAMP,
    kinds.SIGMOID,
    kinds.BIPOLAR,
    kinds.BISTABLE,
)
