"""Costs other than time. Each is counted in one reference call."""
