# The cell cycle of budding yeast, as a threshold network of 11 proteins and protein groups.
#
# From Li, Long, Lu, Ouyang and Tang, "The yeast cell-cycle network is robustly designed",
# PNAS 101 (2004), 4781-4786. `mpsim attractors` finds the paper's 7 fixed points. Of the 2,048
# states, 1,764 lead to the resting state G1, in which only Cdh1 and Sic1 are active.
#
# A protein becomes active if it has more active activators than inhibitors, and inactive if it
# has fewer. In a tie, six of the proteins stay as they are, and the other five decay.
circuit yeast {
  input size                # a pulse says that the cell has grown enough to divide
  output Cln3, MBF, SBF, Cln1_2, Cdh1, Swi5, Cdc20_14, Clb5_6, Sic1, Clb1_2, Mcm1_SFF

  cell Cln3, MBF, SBF, Cln1_2
  cell Cdh1 init 1          # the cell begins in G1
  cell Swi5, Cdc20_14, Clb5_6
  cell Sic1 init 1
  cell Clb1_2, Mcm1_SFF

  # With the threshold 1, a fiber from a cell to itself keeps its value in a tie.
  MBF -> MBF;  SBF -> SBF;  Cdh1 -> Cdh1;  Clb5_6 -> Clb5_6;  Sic1 -> Sic1;  Clb1_2 -> Clb1_2

  # Activation
  size -> Cln3 -> MBF, SBF
  SBF -> Cln1_2
  MBF -> Clb5_6 -> Clb1_2, Mcm1_SFF
  Clb1_2 -> Mcm1_SFF, Cdc20_14
  Mcm1_SFF -> Clb1_2, Cdc20_14, Swi5
  Cdc20_14 -> Swi5, Sic1, Cdh1
  Swi5 -> Sic1

  # Inhibition
  Cln1_2, Clb5_6 -> Sic1, Cdh1 weight -1
  Clb1_2 -> MBF, SBF, Sic1, Cdh1, Swi5 weight -1
  Sic1, Cdc20_14 -> Clb5_6, Clb1_2 weight -1
  Cdh1 -> Clb1_2 weight -1

  test "rests in G1 until the cell has grown" {
    size:     0000
    Cdh1:     1111
    Sic1:     1111
    Clb5_6:   0000
    Clb1_2:   0000
  }
  test "goes through the 13 steps of one division, and back to G1" {
    #         rest, Start, G1, S, G2, M, G1
    size:     1 0 000 0 0 00000 000
    Cln3:     0 1 000 0 0 00000 000
    MBF:      0 0 111 1 1 00000 000
    SBF:      0 0 111 1 1 00000 000
    Cln1_2:   0 0 011 1 1 10000 000
    Cdh1:     1 1 110 0 0 00001 111
    Swi5:     0 0 000 0 0 01111 100
    Cdc20_14: 0 0 000 0 0 11111 000
    Clb5_6:   0 0 000 1 1 10000 000
    Sic1:     1 1 110 0 0 00111 111
    Clb1_2:   0 0 000 0 1 11100 000
    Mcm1_SFF: 0 0 000 0 1 11110 000
  }
}
