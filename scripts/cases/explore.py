"""Targets for scripts/explore_accuracy.py: planted faults, and code that is linear on any input."""

import base64
import collections
import csv
import html
import io
import json
import re
import zlib

TEXT = 'See the [guide](/docs), "quoted" & <b>bold</b>.\nid,name\n1,Ada\n'
RECORDS = {"tags": ["a", "b"], "rows": [{"id": 1, "name": "Ada"}]}


def quicksort(items):
    if len(items) < 2:
        return items
    pivot, *rest = items
    low, high = [x for x in rest if x < pivot], [x for x in rest if x >= pivot]
    return [*quicksort(low), pivot, *quicksort(high)]


def distinct_ids(document):
    seen = []
    for row in document["rows"]:
        if row["id"] not in seen:
            seen.append(row["id"])
    return seen


def depth(value):
    if not isinstance(value, list) or not value:
        return 0
    return 1 + (depth(value[0]) if depth(value[0]) > depth(value[-1]) else depth(value[-1]))


PLANTED = [(quicksort, [3, 1, 2]), (distinct_ids, RECORDS), (depth, [[1], 2])]


def count_words(text):
    return collections.Counter(text.split())


def read_csv(text):
    return list(csv.reader(io.StringIO(text)))


def tokens(text):
    return re.findall(r"\w+|\S", text)


def round_trip(text):
    return base64.b64decode(base64.b64encode(text.encode())), zlib.crc32(text.encode())


def balance(text):
    stack = []
    for letter in text:
        if letter in "([<":
            stack.append(letter)
        elif letter in ")]>" and stack:
            stack.pop()
    return len(stack)


def strip_lines(text):
    return "\n".join(line.strip().lower() for line in text.splitlines())


def leaves(value):
    pending, count = [value], 0
    while pending:
        part = pending.pop()
        if isinstance(part, dict | list):
            pending.extend(part.values() if isinstance(part, dict) else part)
        else:
            count += 1
    return count


def index_by_id(document):
    return {row["id"]: row for row in document["rows"]}


LINEAR = [
    *((target, TEXT) for target in (count_words, read_csv, tokens, round_trip, balance)),
    *((target, TEXT) for target in (strip_lines, html.escape)),
    (json.loads, json.dumps(RECORDS)),
    *((target, RECORDS) for target in (leaves, index_by_id)),
]
