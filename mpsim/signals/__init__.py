"""The values that go into a run and come out of it: stimuli, words and traces."""
