"""What goes into a run and comes out of it: stimuli, cell values and traces."""
