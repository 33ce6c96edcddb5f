"""Turn a step into a row, in child processes. It never imports user code."""
