circuit hopfield {
  meta model = "hopfield"
  meta shape = [6, 4]
  meta labels = ["top", "left", "checks"]
  meta patterns = [[1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
    -1], [1, 1, -1, -1, 1, 1, -1, -1, 1, 1, -1, -1, 1, 1, -1, -1, 1, 1, -1, -1, 1, 1, -1, -1], [1,
    -1, 1, -1, -1, 1, -1, 1, 1, -1, 1, -1, -1, 1, -1, 1, 1, -1, 1, -1, -1, 1, -1, 1]]
  meta rule = "projection"

  output x[24]

  cell x[24] spin order sequential

  x -> x weights "hopfield.b75f2cbae7c3.npy"
}
