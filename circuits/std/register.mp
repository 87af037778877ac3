# Registers of n bits, with and without a reset.

# Like register, but reset clears it, and has priority over load.
circuit register_with_reset(n = 4) {
  input d[n], load, reset
  output q
  cell taken[n] threshold 2
  cell kept[n], q[n]

  d -> taken each
  load -> taken
  taken, kept -> kept, q each
  load -| kept
  reset -| taken, kept

  test "keeps the last load until a reset" lag 2 {
    d:     [5, 9, 3, 6, 1, 7]
    load:  1 0 0 1 1 0
    reset: 0 0 1 0 1 0
    q:     [5, 5, 0, 6, 0, 0]
  }
}

# Stores d when load is 1, and shows it on q two ticks later. It can load a new value at every tick.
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
