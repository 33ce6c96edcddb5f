"""Each module's `create_handler` gives the function that serves a `Setup`'s requests."""
