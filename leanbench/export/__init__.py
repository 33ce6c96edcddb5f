"""Rows for other tools, one module a layout. Each has `render(benchmarks, warn)`."""
