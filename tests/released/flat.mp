circuit flat {
  meta notes = "notes.txt"

  input x[24] real
  input go
  output dense[24]
  output sparse[500]
  output later = "p.y"

  cell dense[24] linear
  cell sparse[500] linear threshold "flat.bc4103606767.npy"
  cell "p.y" threshold 1

  x -> dense weights "flat.bdf922e5d36e.npy"
  x -> sparse weights "flat.8dc4c49652e7.npz"

  go -> "p.y" delay 3
}
