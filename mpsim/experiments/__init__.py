"""The experiments of the textbook chapter and the paper. Each yields the lines of its report."""
