"""Functions of textbook time complexity; corpus.json has the model-labelled claims."""

import bisect
import collections
import copy
import difflib
import heapq
import itertools
import json
import random
import re
import string


def ints(n):
    rng = random.Random(n)
    return [rng.getrandbits(30) for _ in range(n)]


def ascending(n):
    return list(range(n))


def text(n):
    return "".join(random.Random(n).choices(string.ascii_lowercase + "   ", k=n))


def two_texts(n):
    return text(n), text(n)[::-1]


def int_dict(n):
    return dict.fromkeys(range(n), 1)


def array(n):
    import numpy

    return numpy.random.default_rng(n).random(n)


def matrix(n):
    return [[(i * j) % 7 for j in range(n)] for i in range(n)]


def records(n):
    return [{"id": i, "tags": ["a", "b"]} for i in range(n)]


def ring_graph(n):
    return {v: [(v + 1) % n, (v + 7) % n] for v in range(n)}


def two_big_ints(n):
    rng = random.Random(n)
    return rng.getrandbits(n) | 1 << n, rng.getrandbits(n) | 1 << n


def one_shot_iterator(n):
    return iter(range(n))


def dict_lookup(table):
    return table.get(0)


def list_len(xs):
    return len(xs)


def binary_search(xs):
    lo, hi, wanted = 0, len(xs), len(xs) // 3
    while lo < hi:
        mid = (lo + hi) // 2
        if xs[mid] < wanted:
            lo = mid + 1
        else:
            hi = mid
    return lo


def bisect_range(n):
    return bisect.bisect_left(range(n), n // 3)


def trial_division(n):
    d = found = 1
    while d * d <= n:
        found += n % d == 0
        d += 1
    return found


def builtin_sum(xs):
    return sum(xs)


def word_fib(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, (a + b) & 0xFFFF
    return a


def count_letters(s):
    return collections.Counter(s)


def regex_words(s):
    return len(re.findall(r"[a-z]+", s))


def json_dump(rows):
    return json.dumps(rows)


def deep_copy(rows):
    return copy.deepcopy(rows)


def breadth_first(graph):
    seen, queue = set(), collections.deque(itertools.islice(graph, 1))
    while queue:
        for w in graph[queue.popleft()]:
            if w not in seen:
                seen.add(w)
                queue.append(w)
    return len(seen)


def numpy_mean(a):
    return float(a.mean()) if a.size else 0.0


def costly_start(n):
    """A 200 microsecond constant term in front of a cheap linear one."""
    return sum(range(10_000)) + sum(range(n))


def drain_in_place(xs):
    while xs:
        xs.pop()


def sum_iterator(it):
    return sum(it)


def lazy_squares(xs):
    """Returns a generator: the work happens only when it is consumed."""
    return (x * x for x in xs)


def builtin_sorted(xs):
    return sorted(xs)


def heap_sort(xs):
    heap = list(xs)
    heapq.heapify(heap)
    return [heapq.heappop(heap) for _ in xs]


def numpy_sort(a):
    import numpy

    return numpy.sort(a)


def big_multiply(pair):
    """CPython multiplies large integers by Karatsuba's method."""
    return pair[0] * pair[1]


def insertion_sort_in_place(xs):
    """Linear on its own output, so every call needs a fresh input."""
    for i in range(1, len(xs)):
        x, j = xs[i], i
        while j and xs[j - 1] > x:
            xs[j] = xs[j - 1]
            j -= 1
        xs[j] = x


def dedupe_with_list(xs):
    kept = []
    for x in xs:
        if x not in kept:
            kept.append(x)
    return kept


def edit_distance(pair):
    a, b = pair
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y)))
    return row[-1]


def queue_from_front(n):
    """A cheap quadratic term under a costlier linear one."""
    xs = list(range(n))
    while xs:
        xs.pop(0)


def tokenize_by_slicing(s):
    """Copies the rest of the text for every token."""
    tokens = 0
    while s:
        s = s[re.match(r"[a-z]+| +", s).end() :]
        tokens += 1
    return tokens


def big_fib(n):
    """n additions of numbers with O(n) bits."""
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def longest_match(pair):
    return difflib.SequenceMatcher(None, *pair, autojunk=False).find_longest_match().size


def matrix_square(m):
    size = range(len(m))
    return [[sum(m[i][k] * m[k][j] for k in size) for j in size] for i in size]


def naive_fib(n):
    return n if n < 2 else naive_fib(n - 1) + naive_fib(n - 2)


def count_subsets(n):
    return sum(map(bool, itertools.product((0, 1), repeat=n)))


def count_permutations(n):
    return sum(map(bool, itertools.permutations(range(n))))
