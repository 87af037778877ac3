"""Where the boxes, lines and labels of a diagram go. All lengths are in points."""
