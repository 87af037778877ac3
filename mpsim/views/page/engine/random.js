// NumPy's PCG64, so that a random input has the same bits here as in `mpsim run`.

const PCG_MULTIPLIER = 0x2360ed051fc65da44385df649fccf645n;

// The draws from `first` on, each from 0 up to 1. Jumping takes one step for each bit of `first`.
function* draws(state, increment, first) {
  let [times, plus] = [PCG_MULTIPLIER, increment];
  for (let left = BigInt(first); left > 0n; left >>= 1n) {
    if (left & 1n) state = BigInt.asUintN(128, state * times + plus);
    [times, plus] = [times * times, (times + 1n) * plus].map(n => BigInt.asUintN(128, n));
  }
  for (;;) {
    state = BigInt.asUintN(128, state * PCG_MULTIPLIER + increment);
    const word = BigInt.asUintN(64, state >> 64n ^ state), turn = state >> 122n;
    yield Number(BigInt.asUintN(64, word >> turn | word << 64n - turn) >> 11n) / 2 ** 53;
  }
}

// Gives a function that finds the `count` random bits of a tick. It jumps only if it must.
function randomBits(count, chance, state, increment) {
  let source, expected = null;
  return tick => {
    if (tick !== expected) source = draws(BigInt(state), BigInt(increment), tick * count);
    expected = tick + 1;
    return range(count).map(() => Number(source.next().value < chance));
  };
}
