"""Marking a class: a verdict for each file, against one specification."""
