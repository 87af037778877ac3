# Delay, OR, AND, majority and NOT: each gate is one cell, so it answers one tick late.

circuit delay {
  input a
  output y
  cell y threshold 1
  a -> y

  test "repeats its input" lag 1 {
    a: 0110 1
    y: 0110 1
  }
}

circuit or_gate {
  input a, b
  output y
  cell y threshold 1
  a, b -> y

  test "truth table" lag 1 {
    a: 0011
    b: 0101
    y: 0111
  }
}

circuit and_gate {
  input a, b
  output y
  cell y threshold 2
  a, b -> y

  test "truth table" lag 1 {
    a: 0011
    b: 0101
    y: 0001
  }
}

circuit majority {
  input a, b, c
  output y
  cell y threshold 2
  a, b, c -> y

  test "truth table" lag 1 {
    a: 0000 1111
    b: 0011 0011
    c: 0101 0101
    y: 0001 0111
  }
}

circuit not_gate {
  input a
  output y
  cell y threshold 0    # fires with no input at all, unless it is vetoed
  a -| y

  test "truth table" lag 1 {
    a: 01
    y: 10
  }
}

# All five gates in one circuit.
circuit gates {
  input a, b, c
  output late, either, both, most, not_a

  cell late, either threshold 1
  cell both, most threshold 2
  cell not_a threshold 0

  a -> late
  a, b -> either, both
  a, b, c -> most
  a -| not_a

  test "truth tables" lag 1 {
    a:      0000 1111
    b:      0011 0011
    c:      0101 0101
    late:   0000 1111
    either: 0011 1111
    both:   0000 0011
    most:   0001 0111
    not_a:  1111 0000
  }
}
