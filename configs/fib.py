"""Fibonacci numbers, for fib.yaml."""


def iterative(n):
    """Modulo 2^16: unbounded integers would make each addition cost O(n)."""
    current, following = 0, 1
    for _ in range(n):
        current, following = following, (current + following) % 65536
    return current


def recursive(n):
    return n if n < 2 else (recursive(n - 1) + recursive(n - 2)) % 65536
