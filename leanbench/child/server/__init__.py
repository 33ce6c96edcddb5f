"""Receive requests, and give each a process."""
