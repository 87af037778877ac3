# Memory cells: a set-reset latch, and a register of n bits.

# q follows one tick late, and reset wins over set.
circuit latch {
  input set, reset
  output q
  cell q
  set, q -> q
  reset -| q

  test "keeps its bit" lag 1 {
    set:   0100 0110
    reset: 0001 0010
    q:     0110 0100
  }
}

# Takes d while load is 1, and shows it two ticks later. Loads may come at every tick.
circuit register(n = 4) {
  input d[n], load
  output q
  cell taken[n] threshold 2
  cell kept[n], q[n]

  d -> taken each
  load -> taken
  taken, kept -> kept, q each
  load -| kept

  test "keeps the last load" lag 2 {
    d:    [5, 9, 3, 6, 1]
    load: 1 0 1 1 0
    q:    [5, 5, 3, 6, 6, 6]
  }
}
