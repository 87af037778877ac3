"""Tables and matrices, from text files, workbooks and DataFrames."""
