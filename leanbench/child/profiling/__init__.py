"""Where a call's cost lies."""
