circuit mlp {
  meta model = "mlp"
  meta depth = 2
  meta classes = ["different", "same"]
  meta inputs = ["a", "b"]
  meta targets = ["answer"]
  meta target_columns = [2]

  input x[2] real
  output y[1]

  cell h1[4] bipolar threshold [-0.10199289380054494, 1.452984669433163, 2.1446366713512552,
    1.5650719138995686]
  cell y[1] linear threshold -0.0590129326193954

  x -> h1 weights [[0.093344931256561, 0.6990360947121974], [-3.4738829682499355,
    2.7825452748513197], [0.4545863878772817, 3.378110686287845], [3.7985657430316655,
    3.010765272366906]]
  h1 -> y weights [[0.4450504018620201, -1.7859740189989846, 1.8629240536660527,
    -1.9593097526386911]]
}
