# The two-bit memory as a machine (figure 8.3): a state for each pair of past bits.
fsm memory {
  symbols 0, 1
  output r
  start Q00

  Q00 -> Q00 on 0;         Q00 -> Q01 on 1
  Q01 -> Q10 on 0;         Q01 -> Q11 on 1
  Q10 -> Q00 on 0 emit r;  Q10 -> Q01 on 1 emit r
  Q11 -> Q10 on 0 emit r;  Q11 -> Q11 on 1 emit r

  # The machine answers two symbols late, and its net takes two ticks more.
  test "repeats its input" lag 2 {
    word: 1101 0011 00
    r:    0011 0100 11
  }
}
