"""Prime sizes: odd, and a multiple of no block length, so they take any path for a remainder."""

from leanbench.results.row import Row
from leanbench.rule import MIN_RUNGS

MIN_MOVED_SIZE = 16  # smaller sizes are the same on both grids


def is_probable_prime(size: int) -> bool:
    """Of those that are 3 mod 4, so that all of them take the same path through unrolled code."""
    return size % 4 == 3 and all(pow(base, size - 1, size) == 1 for base in (2, 3, 5, 7))


def round_down_to_prime(size: int, floor: int) -> int:
    """The size itself, if it is small or no prime lies between it and `floor`."""
    candidates = range(size, floor - 1, -1) if size >= MIN_MOVED_SIZE else ()
    return next(filter(is_probable_prime, candidates), size)


def drop_superseded_rows(rows: list[Row]) -> list[Row]:
    """Where `auto` started again on prime sizes, its rows at round ones show another curve."""
    sizes = {row["param"] for row in rows if row["role"] == "probe" and row["param"] > 1}
    was_checked = any(row["role"] == "irregular" for row in rows)
    if not was_checked or sum(map(is_probable_prime, sizes)) < MIN_RUNGS:
        return rows
    return [
        row
        for row in rows
        if row["part_of_verdict"]
        or row["param"] < MIN_MOVED_SIZE
        or is_probable_prime(row["param"])
    ]
