circuit divisible {
  meta lag = 2

  input s_0, s_1
  output accept

  cell start threshold 1 init 1  # fires at tick 0 only, and leads into rest[0]
  cell "c_rest[0]_0" threshold 2  # rest[0] -> rest[0] on 0 emit accept
  cell "c_rest[0]_1" threshold 2  # rest[0] -> rest[1] on 1
  cell "c_rest[1]_0" threshold 2  # rest[1] -> rest[2] on 0
  cell "c_rest[1]_1" threshold 2  # rest[1] -> rest[0] on 1 emit accept
  cell "c_rest[2]_0" threshold 2  # rest[2] -> rest[1] on 0
  cell "c_rest[2]_1" threshold 2  # rest[2] -> rest[2] on 1
  cell accept threshold 1  # an OR of what emits it

  # The inputs that each transition waits for
  s_0 -> "c_rest[0]_0", "c_rest[1]_0", "c_rest[2]_0"
  s_1 -> "c_rest[0]_1", "c_rest[1]_1", "c_rest[2]_1"

  # What leads into rest[0]
  start, "c_rest[0]_0", "c_rest[1]_1" -> "c_rest[0]_0", "c_rest[0]_1"

  # What leads into rest[1]
  "c_rest[0]_1", "c_rest[2]_0" -> "c_rest[1]_0", "c_rest[1]_1"

  # What leads into rest[2]
  "c_rest[1]_0", "c_rest[2]_1" -> "c_rest[2]_0", "c_rest[2]_1"

  # What emits accept
  start, "c_rest[0]_0", "c_rest[1]_1" -> accept
}
