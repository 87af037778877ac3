# A weighted vote, written as logic. It becomes a single cell.

# There are five members, and the chair has two votes. A motion needs four votes.
logic vote lag 1 {
  input x[5], chair
  output yes
  yes = sum(x) + 2 * chair >= 4

  test "four members, or two and the chair" {
    x:     [0b01111, 0b00111, 0b00011, 0b00001]
    chair: 0011
    yes:   1010
  }
}
