# An arithmetic and logic unit of n bits. It answers four ticks late. Until then, its outputs are 0.
import "adders.mp"
import "words.mp"

# op: 0 is a + b, 1 is a - b, 2 is and, 3 is or, 4 is xor, and 5 to 7 give 0.
# carry is the carry of a + b or the borrow of a - b, and otherwise 0. zero is 1 if y is 0.
circuit alu(n = 4) {
  input a[n], b[n], op[3]
  output y, carry, zero

  # Ticks 1 and 2: compute the answer of every operation.
  part arithmetic = adder_subtractor(n)
  part both = word_and(n)
  part either = word_or(n)
  part differ = word_xor(n)
  arithmetic.a = a;  both.a = a;  either.a = a;  differ.a = a
  arithmetic.b = b;  both.b = b;  either.b = b;  differ.b = b
  arithmetic.subtract = op[0]

  # One of these says, at tick 1, which answer op asks for.
  cell is_sum threshold 0
  cell is_and, is_xor
  cell is_or threshold 2
  op[1], op[2] -| is_sum
  op[1] -> is_and;        op[0], op[2] -| is_and
  op[0], op[1] -> is_or;  op[2] -| is_or
  op[2] -> is_xor;        op[0], op[1] -| is_xor

  # Tick 3: let that answer through. What was ready at tick 1 waits a tick longer.
  cell chosen[4][n], overflow threshold 2
  arithmetic.sum -> chosen[0], overflow each;  is_sum -> chosen[0], overflow delay 2
  both.y -> chosen[1] each delay 2;            is_and -> chosen[1] delay 2
  either.y -> chosen[2] each delay 2;          is_or -> chosen[2] delay 2
  differ.y -> chosen[3] each;                  is_xor -> chosen[3] delay 2

  # Tick 4: show it. awake fires from tick 1 on, so zero cannot fire before tick 4.
  cell y[n], carry, zero
  cell awake threshold 0
  chosen[0], chosen[1], chosen[2], chosen[3] -> y each
  overflow -> carry
  awake -> zero delay 3
  chosen -| zero

  test "each operation" lag 4 {
    a:     [5, 9, 5, 3, 12, 12, 12, 7]
    b:     [3, 7, 3, 5, 10, 10, 10, 7]
    op:    [0, 0, 1, 1, 2, 3, 4, 5]
    y:     [8, 0, 2, 14, 8, 14, 6, 0]
    carry: 0101 0000
    zero:  0100 0001
  }
  test "is silent until its first answer" { zero: 0000 1 }
}
