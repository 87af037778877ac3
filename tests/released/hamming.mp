circuit hamming {
  meta model = "hamming"
  meta shape = [12, 12]
  meta labels = ["top", "left", "checks"]
  meta patterns = "hamming.6f6f6d5ae0b0.npy"

  input x[144] real
  output m[3]

  cell score[3] ramp threshold -72 scale 144  # the share of cells that agree with the probe
  cell loaded threshold 0  # silences the scores, which would be 1/2 without a probe
  cell m[3] ramp
  cell total linear

  x -> score weights "hamming.4f787bdfeee2.npy"
  score -> m each
  m -> m each weight 1.25 delay 2

  loaded -| score
  m -> total
  total -> m weight -0.25
}
