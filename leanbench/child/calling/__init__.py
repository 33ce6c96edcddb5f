"""One prep, one call to its completion, and one teardown."""
