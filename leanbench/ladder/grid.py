"""The sizes that `auto` may pick: 4, 5, 6 and 7 times a power of two.

One fixed grid lets two runs share rungs, and its sizes suit code that halves its input.
"""

import math

_GRID = sorted({1, 2, 3, *(step << power for power in range(52) for step in (4, 5, 6, 7))})


def is_power(size: int) -> bool:
    return not size & (size - 1)


def between(low: float, high: float, any_size: bool = True) -> list[int]:
    return [n for n in _GRID if low <= n <= high and (any_size or is_power(n))]


def next_power(size: int) -> int:
    return 1 << size.bit_length()


def spread(sizes: list[int], count: int) -> list[int]:
    """At most `count` of the sizes, evenly spaced on a log scale, with both ends.

    Powers of two are used alone where there are enough: a hash table is equally full at each.
    """
    powers = [n for n in sizes if is_power(n) or n in (sizes[0], sizes[-1])]
    sizes = powers if len(powers) >= count else sizes
    if len(sizes) <= count:
        return sizes
    step = math.log(sizes[-1] / sizes[0]) / (count - 1)
    wanted = (math.log(sizes[0]) + step * index for index in range(count))
    return sorted({min(sizes, key=lambda n: abs(math.log(n) - x)) for x in wanted})
