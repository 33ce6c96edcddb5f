"""Structures of size n, for operations.yaml."""

import collections
import random

from sortedcontainers import SortedDict, SortedList, SortedSet


def numbers(n):
    return list(range(n))


def heap(n):
    return sorted(random.random() for _ in range(n))


def table(n):
    return dict.fromkeys(range(n))


def keys(n):
    return set(range(n))


def queue(n):
    return collections.deque(range(n))


def ordered_table(n):
    return collections.OrderedDict.fromkeys(range(n))


def sorted_list(n):
    return SortedList(heap(n))


def sorted_dict(n):
    return SortedDict(zip(heap(n), range(n)))


def sorted_set(n):
    return SortedSet(heap(n))
