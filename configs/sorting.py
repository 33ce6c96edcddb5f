"""Four ways to sort, for sorting.yaml."""

import heapq
import random


def random_list(n):
    return [random.random() for _ in range(n)]  # leanbench seeds `random` from n


def insertion_sort(items):
    """Sorts in place. leanbench notices, and gives each call an unsorted list."""
    for end in range(1, len(items)):
        item, hole = items[end], end
        while hole > 0 and items[hole - 1] > item:
            items[hole] = items[hole - 1]
            hole -= 1
        items[hole] = item
    return items


def merge_sort(items):
    if len(items) < 2:
        return items
    middle = len(items) // 2
    left, right = merge_sort(items[:middle]), merge_sort(items[middle:])
    merged, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if right[j] < left[i]:
            merged.append(right[j])
            j += 1
        else:
            merged.append(left[i])
            i += 1
    return merged + left[i:] + right[j:]


def heap_sort(items):
    heap = list(items)
    heapq.heapify(heap)
    return [heapq.heappop(heap) for _ in items]


def builtin_sort(items):
    return sorted(items)
