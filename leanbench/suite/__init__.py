"""From a suite file to benchmarks: document → validation → benchmarks → selection."""
