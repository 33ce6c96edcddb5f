"""The cost of a call is that of `prep(n)` followed at once by one call, on an unseen input."""
