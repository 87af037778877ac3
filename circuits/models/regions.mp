# Tells whether a point is inside an L shape (figures 8.21 and 8.22). The first layer has a cell for
# each side, the second has an AND cell for each rectangle, and the third is an OR cell.

# Fires if a * x[0] + b * x[1] >= c is true for every side [a, b, c].
circuit convex(sides = [[1, 0, 0], [0, 1, 0], [-1, -1, -1]]) {
  input x[2] real
  output y
  cell side[len(sides)] threshold [s[2] for s in sides]
  cell y threshold len(sides)

  x -> side weights [s[0:2] for s in sides]
  side -> y

  test "a triangle, with its edges" lag 2 {
    x: [[0.2, 0.2], [0.5, 0.5], [0.6, 0.6], [-0.1, 0.5]]
    y: 1100
  }
}

circuit regions {
  meta classes = [0, 1]
  input x[2] real
  output y
  part upright = convex([[1, 0, 0], [-1, 0, -1], [0, 1, 0], [0, -1, -3]])
  part foot = convex([[1, 0, 0], [-1, 0, -3], [0, 1, 0], [0, -1, -1]])
  cell y threshold 1

  upright.x = x
  foot.x = x
  upright.y, foot.y -> y

  test "the arms are inside, and the gap between them is not" lag 3 {
    x: [[0.5, 2.5], [2.5, 0.5], [0.5, 0.5], [2, 2], [4, 0.5]]
    y: 11100
  }
}
