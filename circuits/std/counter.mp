# Binary counters: one that can be loaded, and a plain one.

# Like counter, below, but takes d while load is 1. reset has priority, then load, then pulse.
circuit program_counter(n = 4) {
  input d[n], load, pulse, reset
  output count

  # Bit i is taken[i] after a load, and otherwise set[i] - carry[i].
  cell taken[n] threshold 2
  cell set[n] threshold [2 ** i for i in range(n)]
  cell carry[n] threshold [2 ** (i + 1) for i in range(n)]
  cell count[n]

  let low_bits = [[2 ** j * (j <= i) for j in range(n)] for i in range(n)]
  let less = [[-w for w in row] for row in low_bits]
  d -> taken each
  load -> taken
  pulse -> set, carry
  taken -> set weights low_bits;  taken -> carry weights low_bits
  set -> set weights low_bits;    set -> carry weights low_bits
  carry -> set weights less;      carry -> carry weights less
  load -| set, carry
  reset -| taken, set, carry

  taken, set -> count each
  carry -| count each

  test "counts, jumps, wraps and resets" lag 2 {
    d:     [9, 9, 14, 9, 9, 9, 9, 9]
    load:  0010 0001
    pulse: 1111 0111
    reset: 0000 0001
    count: [1, 2, 14, 15, 15, 0, 1, 0]
  }
}

# Counts pulses in binary, modulo 2**n, two ticks late. A pulse may come at every tick.
circuit counter(n = 4) {
  input pulse, reset
  output count

  # Add the pulse to the bits up to i. The sum reaches 2**i if set[i] fires, and overflows them
  # if carry[i] does, so the new bit i is set[i] - carry[i].
  cell set[n] threshold [2 ** i for i in range(n)]
  cell carry[n] threshold [2 ** (i + 1) for i in range(n)]
  cell count[n]

  let low_bits = [[2 ** j * (j <= i) for j in range(n)] for i in range(n)]
  let less = [[-w for w in row] for row in low_bits]
  pulse -> set, carry
  set -> set weights low_bits;  carry -> set weights less
  set -> carry weights low_bits;  carry -> carry weights less
  reset -| set, carry

  set -> count each
  carry -| count each

  test "counts, wraps and resets" with n = 2 lag 2 {
    pulse: 1101 1111
    reset: 0000 0010
    count: [1, 2, 2, 3, 0, 1, 0, 1, 1]
  }
}
