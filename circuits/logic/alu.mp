# The library's arithmetic and logic unit, written as logic. Compare it with std/alu.mp.

# op: 0 is a + b, 1 is a - b, 2 is and, 3 is or, 4 is xor, and 5 to 7 give 0.
logic alu(n = 4) lag 4 {
  input a[n], b[n], op[3]
  output y[n], carry, zero

  let r = [a + b, a - b, a & b, a | b, a ^ b, 0, 0, 0][op]
  y = r
  carry = not 0 <= r < 2**n     # the carry of a + b, or the borrow of a - b
  zero = r % 2**n == 0

  test "each operation" {
    a:     [5, 9, 5, 3, 12, 12, 12, 7]
    b:     [3, 7, 3, 5, 10, 10, 10, 7]
    op:    [0, 0, 1, 1, 2, 3, 4, 5]
    y:     [8, 0, 2, 14, 8, 14, 6, 0]
    carry: 0101 0000
    zero:  0100 0001
  }
}
