circuit perceptron {
  meta model = "perceptron"
  meta depth = 1
  meta classes = ["no", "yes"]
  meta inputs = ["a", "b"]
  meta targets = ["answer"]
  meta target_columns = [2]

  input x[2] real
  output y[1]

  cell y[1] sign threshold -2.1104556149956957

  x[0] -> y[0] weight -3.945215325071418
  x[1] -> y[0] weight 3.907914685505548
}
