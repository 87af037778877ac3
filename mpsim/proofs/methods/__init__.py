"""The methods that decide whether an output of the logic can ever be true."""
