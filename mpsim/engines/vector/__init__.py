"""The vector engine, which keeps one bit for each cell and adds them with vector instructions."""
