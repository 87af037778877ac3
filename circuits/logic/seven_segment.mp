# The decoder of a seven-segment display, written as logic with a list.

# Bit 0 is the top segment. Bits 1 to 5 follow clockwise, and bit 6 is the middle one.
logic seven_segment {
  input digit[4]
  output segments[7]
  let shapes = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f]
  segments = shapes[digit] if digit < 10 else 0

  test "1, 8 and no digit" { digit: [1, 8, 12]; segments: [0b0000110, 0b1111111, 0] }
}
