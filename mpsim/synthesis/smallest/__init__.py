"""The searches for the least weights and for the fewest cells."""
