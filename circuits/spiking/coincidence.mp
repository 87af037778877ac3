# A coincidence detector: y fires when the pulses on a and b are at most one tick apart.
# Each pulse adds 2, and the bias takes 1 away in every tick, so a lone pulse soon fades.
circuit coincidence {
  input a, b
  output y

  cell y integrate threshold 2 bias -1 floor 0

  a, b -> y weight 2

  test "pulses at the same tick" lag 1 {
    a: 0100
    b: 0100
    y: 0100
  }
  test "pulses one tick apart" lag 1 {
    a:   1000 0100
    b:   0100 1000
    y:   0100 0100
    y.v: 1000 1000
  }
  test "pulses two ticks apart" lag 1 {
    a: 1000 0010
    b: 0010 1000
    y: 0000 0000
  }
  test "it cannot tell the two inputs apart" lag 1 {
    a: 1100
    y: 0100
  }
}
