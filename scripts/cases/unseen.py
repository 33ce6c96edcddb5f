"""More functions of textbook time complexity, written after the ladder was tuned.

The labels in unseen.json are model-labelled. Their author neither read nor ran the tool.
Memoised functions are labelled with their cost on an empty cache, and generators and
coroutines with the cost of running them to the end.
"""

import asyncio
import csv
import functools
import heapq
import io
import itertools
import math
import random
import re

MODULUS = 10_007
LOG_LINE = re.compile(r"^(\d\d):(\d\d) (INFO|ERROR) (.*)$", re.MULTILINE)
WORDS_ONLY = re.compile(r"^(\w+\s?)+$")
_FEWEST_SQUARES = {}


# Inputs


def floats(n):
    rng = random.Random(n)
    return [rng.random() for _ in range(n)]


def evens(n):
    return list(range(0, 2 * n, 2))


def signal(n):
    import numpy

    return numpy.random.default_rng(n).standard_normal(n)


def points(n):
    rng = random.Random(n)
    return [(rng.random(), rng.random()) for _ in range(n)]


def square_table(n):
    rng = random.Random(n)
    return [[1 + rng.random() for _ in range(n)] for _ in range(n)]


def short_rows(n):
    return [[i, i + 1, i + 2] for i in range(n)]


def brackets(n):
    return "([" * n + "])" * n


def log_text(n):
    levels = ("INFO", "INFO", "ERROR")
    return "".join(f"{i % 24:02}:{i % 60:02} {levels[i % 3]} job {i % 100}\n" for i in range(n))


def csv_stream(n):
    return io.StringIO("".join(f"shop{i % 20},{i % 97}.50\n" for i in range(n)))


def long_word(n):
    return "a" * n


def word_then_bang(n):
    return "a" * n + "!"


def linked_list(n):
    head = None
    for value in range(n):
        head = (value, head)
    return head


def search_tree(n):
    """A balanced tree of (key, left, right) over range(n)."""

    def build(lo, hi):
        if lo >= hi:
            return None
        mid = (lo + hi) // 2
        return mid, build(lo, mid), build(mid + 1, hi)

    return build(0, n)


def task_graph(n):
    return [[w for w in (v + 1, v + 3, v + 10) if w < n] for v in range(n)]


def weighted_edges(n):
    rng = random.Random(n)
    return [(rng.random(), rng.randrange(n), rng.randrange(n)) for _ in range(n)]


# Constant


def median_of_sorted(xs):
    if not xs:
        return None
    mid = len(xs) // 2
    return xs[mid] if len(xs) % 2 else (xs[mid - 1] + xs[mid]) / 2


def every_other_sample(a):
    """Slicing an array makes a view, not a copy."""
    return a[::2]


def preview(s):
    return s[:1] + "..." + s[-1:]


# Logarithmic


def smallest_key(node):
    key = None
    while node:
        key, node, _ = node
    return key


def power_of_three(n):
    """Square and multiply, for an exponent that fits a machine word."""
    result, base = 1, 3
    while n:
        if n & 1:
            result = result * base % MODULUS
        base = base * base % MODULUS
        n >>= 1
    return result


def heap_path_to_root(heap):
    path, i = [], len(heap)
    while i:
        path.append(heap[i - 1])
        i //= 2
    return path


# Square root


def jump_search(xs):
    """Looks for the last item, which is the worst case."""
    if not xs:
        return -1
    wanted, step, start = xs[-1], math.isqrt(len(xs)), 0
    while start + step < len(xs) and xs[start + step] <= wanted:
        start += step
    for i in range(start, min(start + step, len(xs))):
        if xs[i] == wanted:
            return i
    return -1


def lattice_points_in_circle(n):
    """Counts the integer points with x^2 + y^2 <= n."""
    radius = math.isqrt(n)
    return sum(2 * int(math.sqrt(n - x * x)) + 1 for x in range(-radius, radius + 1))


# Linear


def brackets_balance(s):
    closer, stack = {"(": ")", "[": "]"}, []
    for char in s:
        if char in closer:
            stack.append(closer[char])
        elif not stack or stack.pop() != char:
            return False
    return not stack


def errors_per_hour(log):
    counts = [0] * 24
    for match in LOG_LINE.finditer(log):
        if match[3] == "ERROR":
            counts[int(match[1])] += 1
    return counts


def topological_order(graph):
    waiting = [0] * len(graph)
    for successors in graph:
        for w in successors:
            waiting[w] += 1
    ready = [v for v, count in enumerate(waiting) if not count]
    order = []
    while ready:
        v = ready.pop()
        order.append(v)
        for w in graph[v]:
            waiting[w] -= 1
            if not waiting[w]:
                ready.append(w)
    return order


def tree_height(node):
    return 0 if node is None else 1 + max(tree_height(node[1]), tree_height(node[2]))


def moving_average(a):
    totals = a.cumsum()
    return (totals[5:] - totals[:-5]) / 5


def prefix_function(s):
    """The Knuth-Morris-Pratt failure table."""
    table, k = [0] * len(s), 0
    for i in range(1, len(s)):
        while k and s[i] != s[k]:
            k = table[k - 1]
        k += s[i] == s[k]
        table[i] = k
    return table


def sales_by_shop(stream):
    """Consumes its stream."""
    totals = {}
    for shop, amount in csv.reader(stream):
        totals[shop] = totals.get(shop, 0.0) + float(amount)
    return totals


async def sum_through_queue(xs):
    """A coroutine, with a producer task and a bounded queue."""
    queue = asyncio.Queue(maxsize=16)

    async def produce():
        for x in xs:
            await queue.put(x)
        await queue.put(None)

    producer, total = asyncio.create_task(produce()), 0
    while (x := await queue.get()) is not None:
        total += x
    await producer
    return total


def count_xml_items(n):
    """Imports lazily, so the first call costs more."""
    from xml.dom import minidom

    document = minidom.parseString("<feed>" + '<item kind="a">text</item>' * n + "</feed>")
    return len(document.getElementsByTagName("item"))


def linked_length(node):
    """Recurses once per node, so long lists exceed the default recursion limit."""
    return 0 if node is None else 1 + linked_length(node[1])


# Linearithmic


def count_inversions(xs):
    def sort(part):
        if len(part) < 2:
            return part, 0
        mid = len(part) // 2
        (left, in_left), (right, in_right) = sort(part[:mid]), sort(part[mid:])
        merged, i, j, across = [], 0, 0, 0
        while i < len(left) and j < len(right):
            if left[i] <= right[j]:
                merged.append(left[i])
                i += 1
            else:
                merged.append(right[j])
                j += 1
                across += len(left) - i
        return merged + left[i:] + right[j:], in_left + in_right + across

    return sort(xs)[1]


def convex_hull(pts):
    """Andrew's monotone chain. Rejects tiny inputs."""
    if len(pts) < 3:
        raise ValueError("a hull needs at least three points")

    def chain(ordered):
        hull = []
        for x, y in ordered:
            while len(hull) > 1:
                (ax, ay), (bx, by) = hull[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                hull.pop()
            hull.append((x, y))
        return hull[:-1]

    pts = sorted(pts)
    return chain(pts) + chain(reversed(pts))


def spanning_forest_weight(edges):
    """Kruskal's algorithm, for n edges on n vertices."""
    parent = list(range(len(edges)))

    def find(v):
        while parent[v] != v:
            parent[v] = parent[parent[v]]
            v = parent[v]
        return v

    heap, total = list(edges), 0.0
    heapq.heapify(heap)
    while heap:
        weight, u, v = heapq.heappop(heap)
        u, v = find(u), find(v)
        if u != v:
            parent[u] = v
            total += weight
    return total


def divisor_counts(n):
    counts = [0] * (n + 1)
    for d in range(1, n + 1):
        for multiple in range(d, n + 1, d):
            counts[multiple] += 1
    return counts


# n^1.5


def fewest_squares(n):
    """The fewest squares that sum to n. Memoised in a module dict that all sizes share."""
    for total in range(len(_FEWEST_SQUARES), n + 1):
        roots = range(1, math.isqrt(total) + 1)
        _FEWEST_SQUARES[total] = min((_FEWEST_SQUARES[total - r * r] + 1 for r in roots), default=0)
    return _FEWEST_SQUARES[n]


def partition_count(n):
    """Euler's pentagonal recurrence, modulo a small prime."""
    counts = [1]
    for m in range(1, n + 1):
        total, k = 0, 1
        while (gap := k * (3 * k - 1) // 2) <= m:
            term = counts[m - gap] + (counts[m - gap - k] if gap + k <= m else 0)
            total += term if k % 2 else -term
            k += 1
        counts.append(total % MODULUS)
    return counts[n]


# Quadratic


def bubble_sort(xs):
    """Sorts in place, and stops after one pass over a sorted list."""
    for end in range(len(xs) - 1, 0, -1):
        swapped = False
        for i in range(end):
            if xs[i] > xs[i + 1]:
                xs[i], xs[i + 1] = xs[i + 1], xs[i]
                swapped = True
        if not swapped:
            break


def pair_distances(pts):
    """Returns a generator."""
    for p, q in itertools.combinations(pts, 2):
        yield math.dist(p, q)


@functools.lru_cache(maxsize=128)
def catalan(n):
    """Modulo a small prime. Memoised, so a repeated call is free."""
    table = [1]
    for m in range(n):
        table.append(sum(table[i] * table[m - i] for i in range(m + 1)) % MODULUS)
    return table[n]


def autocorrelation(a):
    """Direct, not by FFT: one elementwise product for each lag."""
    return [float((a[lag:] * a[: a.size - lag]).sum()) for lag in range(a.size)]


def longest_increasing_subsequence(xs):
    """By the simple dynamic programme."""
    best = []
    for i, x in enumerate(xs):
        best.append(1 + max((best[j] for j in range(i) if xs[j] < x), default=0))
    return max(best, default=0)


def flatten_by_adding(rows):
    """Accidentally quadratic: every addition copies the result so far."""
    flat = []
    for row in rows:
        flat = flat + row
    return flat


def shares_of_total(xs):
    """Accidentally quadratic: the total is recomputed for every item."""
    return [x / sum(xs) for x in xs]


def find_email(s):
    """Accidentally quadratic: with no @, the search rescans from every start."""
    return re.search(r"\w+@\w+\.\w+", s)


# Cubic


def floyd_warshall(weights):
    dist = [row[:] for row in weights]
    for k, via in enumerate(dist):
        for row in dist:
            for j, onward in enumerate(via):
                row[j] = min(row[j], row[k] + onward)
    return dist


def matrix_chain_cost(dims):
    count = len(dims) - 1
    cost = [[0] * count for _ in range(count)]
    for span in range(1, count):
        for i in range(count - span):
            j = i + span
            cost[i][j] = min(
                cost[i][k] + cost[k + 1][j] + dims[i] * dims[k + 1] * dims[j + 1]
                for k in range(i, j)
            )
    return cost[0][-1] if count > 0 else 0


def count_triangles(sticks):
    triples = itertools.combinations(sticks, 3)
    return sum(a + b > c and a + c > b and b + c > a for a, b, c in triples)


# Exponential


def hanoi_moves(n):
    moves = []

    def move(discs, source, spare, target):
        if discs:
            move(discs - 1, source, target, spare)
            moves.append((source, target))
            move(discs - 1, spare, source, target)

    move(n, "A", "B", "C")
    return moves


def is_words_only(s):
    """Nested repeats try every way to split the word before failing."""
    return WORDS_ONLY.match(s) is not None


def closest_weighing(weights):
    """Each weight goes on the left pan, on the right pan or on neither."""

    def best(i, gap):
        if i == len(weights):
            return abs(gap)
        w = weights[i]
        return min(best(i + 1, gap - w), best(i + 1, gap + w), best(i + 1, gap))

    return best(0, 1.0)


# Factorial


def shortest_tour(pts):
    """(n - 1)! tours from a fixed start, each of n legs."""
    tours = ((*pts[:1], *rest, *pts[:1]) for rest in itertools.permutations(pts[1:]))
    return min(sum(math.dist(p, q) for p, q in itertools.pairwise(tour)) for tour in tours)


def cofactor_determinant(m):
    if not m:
        return 1.0
    total = 0.0
    for j, entry in enumerate(m[0]):
        minor = [row[:j] + row[j + 1 :] for row in m[1:]]
        total += (-1) ** j * entry * cofactor_determinant(minor)
    return total
