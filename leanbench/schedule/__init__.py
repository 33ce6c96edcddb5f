"""Run benchmarks: which next, where, and for how long."""
