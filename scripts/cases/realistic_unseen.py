"""Application-style functions whose timings mislead; the .json beside it holds the labels.

The cases are model-labelled. A target receives prep(n), or n itself where prep is null.
Inputs depend on n alone. A single operation is labelled with its amortised cost, and a
stateful case with the cost of a first call on fresh state.
"""

import array
import ast
import bisect
import collections
import colorsys
import dataclasses
import decimal
import fractions
import functools
import graphlib
import html.parser
import http.cookies
import io
import ipaddress
import itertools
import math
import operator
import pprint
import random
import re
import shlex
import statistics
import string
import struct
import tarfile
import tomllib
import urllib.parse
import uuid
import wave
import zlib


def measurements(n):
    rng = random.Random(n)
    return [rng.gauss(50, 10) for _ in range(n)]


def map_points(n):
    rng = random.Random(n)
    return [(rng.random(), rng.random()) for _ in range(n)]


def product_codes(n):
    rng = random.Random(n)
    return ["".join(rng.choices(string.ascii_uppercase, k=10)) for _ in range(n)]


# Steps that get slower as the data outgrows the caches


def two_days_of_visitors(n):
    """Two sets of n identifiers, about half of which they share."""
    rng = random.Random(n)
    visitors = [rng.randbytes(12).hex() for _ in range(2 * n)]
    return set(rng.sample(visitors, n)), set(rng.sample(visitors, n))


def returning_visitors(days):
    yesterday, today = days
    return len(yesterday & today)


def citation_graph(n):
    """A score for each of n papers, and three random citations from each."""
    rng = random.Random(n)
    return [rng.random() for _ in range(n)], array.array("i", rng.choices(range(n), k=3 * n))


def spread_influence(graph):
    """One round of PageRank, which writes all over the new scores."""
    scores, cited = graph
    updated = [0.15] * len(scores)
    for link, paper in enumerate(cited):
        updated[paper] += 0.85 / 3 * scores[link // 3]
    return updated


def answer_sheets(n):
    """n sheets of 128 bytes in one buffer, and the random order in which to mark them."""
    rng = random.Random(n)
    return rng.randbytes(128 * n), array.array("i", rng.sample(range(0, 128 * n, 128), n))


def marks_in_blind_order(exam):
    sheets, offsets = exam
    return bytes(map(sheets.__getitem__, offsets))


@dataclasses.dataclass(slots=True)
class Carrier:
    surcharge: float


@dataclasses.dataclass(slots=True)
class Parcel:
    carrier: Carrier


def parcels_in_transit(n):
    rng = random.Random(n)
    carriers = [Carrier(rng.random()) for _ in range(n)]
    return [Parcel(carrier) for carrier in rng.choices(carriers, k=n)]


def total_surcharge(parcels):
    """Follows two pointers from each parcel to somewhere else in the heap."""
    return sum(map(operator.attrgetter("carrier.surcharge"), parcels))


def catalogue_order(codes):
    """Every comparison reads two strings, which end up far apart as the runs merge."""
    return sorted(codes)


# Inputs that weigh far more than the part that is read


def voicemail_box(n):
    """n recordings of 24 kB each."""
    rng, recordings = random.Random(n), []
    for _ in range(n):
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as recording:
            recording.setparams((1, 2, 8000, 0, "NONE", ""))
            recording.writeframes(rng.randbytes(24) * 1000)
        recordings.append(buffer.getvalue())
    return recordings


def voicemail_seconds(recordings):
    seconds = 0.0
    for data in recordings:
        with wave.open(io.BytesIO(data)) as recording:
            seconds += recording.getnframes() / recording.getframerate()
    return seconds


class DashcamClip:
    """n frames of 4 kB in one buffer; indexing decodes the timestamp of one frame."""

    FRAME = 4096

    def __init__(self, n):
        self.data = bytearray(b"\x80") * (n * self.FRAME)
        for frame in range(n):
            struct.pack_into("<Q", self.data, frame * self.FRAME, 40 * frame)

    def __len__(self):
        return len(self.data) // self.FRAME

    def __getitem__(self, frame):
        if not 0 <= frame < len(self):
            raise IndexError(frame)
        return struct.unpack_from("<Q", self.data, frame * self.FRAME)[0]


def seek_to_first_third(clip):
    return bisect.bisect_left(clip, clip[len(clip) - 1] // 3)


@dataclasses.dataclass
class Campaign:
    brochure: bytes
    recipients: list[str]


def brochure_campaign(n):
    """n recipients beside a constant attachment of 48 MB."""
    brochure = random.Random(n).randbytes(48_000) * 1000
    return Campaign(brochure, [f"reader{i}@example.org" for i in range(n)])


def address_envelopes(campaign):
    """Every envelope refers to the same attachment."""
    return [
        {"to": to, "unsubscribe": urllib.parse.quote(to), "attachment": campaign.brochure}
        for to in campaign.recipients
    ]


def telescope_exposure(n):
    """n detected stars beside a constant image of a million Python floats."""
    rng = random.Random(n)
    image = [[shade + x / 1000 for x in range(1000)] for shade in range(1000)]
    return {"image": image, "stars": [(rng.random(), rng.random()) for _ in range(n)]}


def most_isolated_star(exposure):
    stars = exposure["stars"]

    def clearance(star):
        return min((math.dist(star, other) for other in stars if other is not star), default=0)

    return max(stars, key=clearance)


# A cheap quadratic term behind an expensive linear one


def deploy_script(n):
    return "".join(f"copy --mode 644 'site/page {i}.html' /srv/www\n" for i in range(n))


def numbered_commands(script):
    """Counts newlines from the top of the script to find the number of each line."""
    return [
        (script.count("\n", 0, line.start()) + 1, shlex.split(line[0]))
        for line in re.finditer(r".+", script)
    ]


def setting_overrides(n):
    return [f"option{i}={{'retries': {i % 5}, 'hosts': ['a', 'b']}}" for i in range(n)]


def apply_overrides(overrides):
    """Treats the settings as immutable, so each override copies them all."""
    settings = {}
    for override in overrides:
        name, _, literal = override.partition("=")
        settings = settings | {name: ast.literal_eval(literal)}
    return settings


def crawl_frontier(n):
    return [f"https://example.org/topic{i % 50}/page{i}?lang=en#top" for i in range(n)]


def crawl_in_order(links):
    """Finding the first key of a dict steps over every entry deleted before it."""
    pending, visits = dict.fromkeys(links), []
    while pending:
        link = next(iter(pending))
        del pending[link]
        url = urllib.parse.urlparse(link)
        visits.append(f"GET {url.path}?{url.query}")
    return visits


def stock_movements(n):
    rng = random.Random(n)
    return [{"item": i, "change": rng.randrange(-9, 10), "bins": [i % 8, 3]} for i in range(n)]


def write_sealed_journal(movements):
    """Follows each record with a checksum of the whole journal so far."""
    journal = bytearray()
    for movement in movements:
        journal += pprint.pformat(movement, width=30).encode()
        journal += zlib.crc32(journal).to_bytes(4)
    return bytes(journal)


def cookie_headers(n):
    return [f"visitor={i}; theme=dark; basket={i % 4}" for i in range(n)]


def assign_trial_arms(headers):
    """Recounts the control arm for every visitor, to keep the two arms level."""
    arms, assigned = [], {}
    for header in headers:
        visitor = http.cookies.SimpleCookie(header)["visitor"].value
        arms.append("control" if 2 * arms.count("control") <= len(arms) else "variant")
        assigned[visitor] = arms[-1]
    return assigned


# A large constant in front of the growth


def photo_pixels(n):
    return array.array("H", random.Random(n).randbytes(2 * n))


def mean_saturation(pixels):
    """Converts all 65,536 RGB565 colours before it looks at any pixel."""
    colours = itertools.product(range(32), range(64), range(32))
    table = [colorsys.rgb_to_hsv(r / 31, g / 63, b / 31)[1] for r, g, b in colours]
    return sum(table[pixel] for pixel in pixels) / len(pixels)


def rank_loan_applicants(incomes):
    """Compiles a scorecard of 600 bands, then sorts the applicants by income."""
    bands = (f"if income < {band / 6}: points += {band % 7}\n" for band in range(600))
    scorecard = compile("".join(bands), "<scorecard>", "exec")
    ranked = sorted(incomes, reverse=True)
    best = {"income": ranked[0], "points": 0}
    exec(scorecard, best)
    return ranked, best["points"]


def protected_note_price(steps):
    """Estimates volatility from 40,000 simulated days, then rolls back a binomial tree."""
    rng = random.Random(steps)
    volatility = 16 * math.sqrt(sum(rng.gauss(0, 0.01) ** 2 for _ in range(40_000)) / 40_000)
    up = math.exp(volatility / math.sqrt(steps))
    rise = 1 / (1 + up)
    values = [max(100 * up ** (2 * ups - steps), 110.0) for ups in range(steps + 1)]
    for _ in range(steps):
        values = [low + rise * (high - low) for low, high in itertools.pairwise(values)]
    return values[0]


def savings_after(days):
    """Works out a daily rate to 500 digits, then compounds it in one floating-point step."""
    with decimal.localcontext(prec=500):
        daily = (decimal.Decimal("1.035").ln() / 365).exp() - 1
    return f"10^{3 + days * math.log10(1 + float(daily)):.3f}"


# Single operations on a structure


class CardShoe:
    def __init__(self, n):
        self.rng = random.Random(n)
        self.cards, self.discards = [self.rng.randrange(52) for _ in range(n)], []


def deal_card(shoe):
    """Once in n calls the shoe is empty, and all the discards are shuffled back in."""
    if not shoe.cards:
        shoe.rng.shuffle(shoe.discards)
        shoe.cards, shoe.discards = shoe.discards, []
    shoe.discards.append(shoe.cards.pop())
    return shoe.discards[-1]


def nested_template_scopes(n):
    return collections.ChainMap(*({f"item{i}": i} for i in range(n)), {"site_name": "Example"})


def resolve_site_name(scopes):
    """One subscript, which tries every scope before the outermost."""
    return scopes["site_name"]


class RainfallRecord:
    """n daily readings, with a subtotal for each block of sqrt(n) days."""

    def __init__(self, n):
        self.days, self.block = measurements(n), math.isqrt(n)
        self.subtotals = [sum(block) for block in itertools.batched(self.days, self.block)]


def correct_first_reading(record):
    """Adds up one block again, and then the subtotals."""
    record.days[0] = 100 - record.days[0]
    record.subtotals[0] = sum(record.days[: record.block])
    return sum(record.subtotals)


Version = collections.namedtuple("Version", "line text before after")


def document_version(n):
    """An immutable balanced tree of n lines."""

    def build(low, high):
        if low == high:
            return None
        middle = (low + high) // 2
        return Version(middle, "", build(low, middle), build(middle + 1, high))

    return build(0, n)


def retitle_document(node):
    """Returns a new version that shares all but the path to the first line."""
    if node.before is None:
        return node._replace(text="Final draft")
    return node._replace(before=retitle_document(node.before))


def on_call_rota(n):
    return collections.deque(range(n))


def swap_shifts(rota):
    """Rotating a deque by half its length moves half its entries."""
    rota.rotate(len(rota) // 2)
    return rota[0]


# Calls that change what the next call costs


class Survey:
    def __init__(self, n):
        self.spend = measurements(n)

    @functools.cached_property
    def spread(self):
        return statistics.pstdev(self.spend)


def survey_headline(survey):
    """The first call reads every response, and leaves the result on the survey."""
    return f"{len(survey.spend)} responses, spread {survey.spread:.1f}"


def meter_stream(n):
    """A generator over lines that are already in memory."""
    lines = [f"meter{i % 20},{value:.2f}" for i, value in enumerate(measurements(n))]
    return (line.split(",") for line in lines)


def usage_by_meter(rows):
    """Exhausts the stream, so that a second call has nothing to read."""
    usage = collections.defaultdict(float)
    for meter, amount in rows:
        usage[meter] += float(amount)
    return dict(usage)


_SLUG_OF_POST = {}
_SLUGS_TAKEN = set()


def publish_untitled_posts(n):
    """A new post tries each suffix from 1; a post that has a slug keeps it."""
    for post in range(n):
        if post not in _SLUG_OF_POST:
            candidates = (f"untitled-{suffix}" for suffix in itertools.count(1))
            _SLUG_OF_POST[post] = next(slug for slug in candidates if slug not in _SLUGS_TAKEN)
            _SLUGS_TAKEN.add(_SLUG_OF_POST[post])
    return _SLUG_OF_POST[n - 1]


_FEWEST_TRAYS = [0]


def fewest_square_trays(pots):
    """Extends a shared table up to this order, trying every square tray for each entry."""
    for order in range(len(_FEWEST_TRAYS), pots + 1):
        sides = range(1, math.isqrt(order) + 1)
        _FEWEST_TRAYS.append(1 + min(_FEWEST_TRAYS[order - side * side] for side in sides))
    return _FEWEST_TRAYS[pots]


# A different cost beyond some size


def crowded_markers(points):
    """Compares all pairs of up to 300 markers, and counts by grid cell for more."""
    side = math.isqrt(len(points))
    cells = [(int(x * side), int(y * side)) for x, y in points]
    if len(cells) <= 300:
        return sum(a == b for a, b in itertools.combinations(cells, 2))
    return sum(math.comb(count, 2) for count in collections.Counter(cells).values())


def link_symbols(names):
    """The table has a bucket for each name up to a cap of 64; then the chains grow."""
    buckets = [[] for _ in range(min(len(names), 64))]
    for address, name in enumerate(names):
        chain = buckets[zlib.crc32(name.encode()) % len(buckets)]
        if all(known != name for known, _ in chain):
            chain.append((name, address))
    return buckets


def score_histograms(n):
    rng = random.Random(n)
    return [rng.randrange(1, 256) for _ in range(n)], [rng.randrange(1, 256) for _ in range(n)]


def combined_score_histogram(histograms):
    """Convolves up to 200 bins directly, and more by one Karatsuba product of packed ints."""
    first, second = histograms
    bins = len(first) + len(second) - 1
    if len(first) <= 200:
        combined = [0] * bins
        for (i, a), (j, b) in itertools.product(enumerate(first), enumerate(second)):
            combined[i + j] += a * b
        return combined
    a, b = (int.from_bytes(struct.pack(f"<{len(h)}Q", *h), "little") for h in histograms)
    return list(struct.unpack(f"<{bins}Q", (a * b).to_bytes(8 * bins, "little")))


def recall_notice(codes):
    """Lists up to 2,500 products with a reference each, and only the first ten of more."""
    listed = codes if len(codes) <= 2500 else codes[:10]
    lines = [f"{code} {uuid.uuid5(uuid.NAMESPACE_OID, code)}" for code in listed]
    return "\n".join([f"{len(codes)} products are recalled", *lines])


# Inputs that take far longer to build than to use


def ferry_network(n):
    """The shortest crossing between all pairs of n ports, by Floyd-Warshall."""
    rng = random.Random(n)
    hours = [[rng.uniform(1, 30) * (a != b) for b in range(n)] for a in range(n)]
    for via in range(n):
        for port, row in enumerate(hours):
            hours[port] = [min(old, row[via] + leg) for old, leg in zip(row, hours[via])]
    return hours


def best_hub(hours):
    return min((sum(leg * leg for leg in row), port) for port, row in enumerate(hours))


def customer_segments(n):
    """Fifteen rounds of k-means over n customers, which leave six centres."""
    customers = map_points(n)
    centres = customers[:6]
    for _ in range(15):
        members = collections.defaultdict(list)
        for customer in customers:
            members[min(centres, key=functools.partial(math.dist, customer))].append(customer)
        centres = [tuple(map(statistics.fmean, zip(*group))) for group in members.values()]
    return {"customers": customers, "centres": centres}


def segment_of_newcomer(model):
    return min(model["centres"], key=lambda centre: math.dist(centre, (0.4, 0.7)))


def nightly_backup(n):
    """The members of a compressed archive of n files, as read back from it."""
    rng, buffer = random.Random(n), io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for i in range(n):
            member = tarfile.TarInfo(f"home/user{i % 9}/note{i}.txt")
            member.size = rng.randrange(1, 400)
            archive.addfile(member, io.BytesIO(rng.randbytes(member.size)))
    with tarfile.open(fileobj=io.BytesIO(buffer.getvalue())) as archive:
        return archive.getmembers()


def space_to_restore(members):
    return sum(math.ceil(member.size / 512) * 512 for member in members if member.isfile())


def hydrant_index(n):
    """A k-d tree, which sorts its points again at every level."""

    def build(points, axis):
        if not points:
            return None
        points = sorted(points, key=operator.itemgetter(axis))
        middle = len(points) // 2
        below, above = points[:middle], points[middle + 1 :]
        return points[middle], axis, build(below, 1 - axis), build(above, 1 - axis)

    return build(map_points(n), 0)


def hydrant_nearest_main_street(root):
    """The street runs north to south, so only every second level prunes a branch."""
    nearest, pending = math.inf, [root]
    while pending:
        if node := pending.pop():
            (x, _), axis, below, above = node
            nearest = min(nearest, abs(x - 0.37))
            pending += (below, above) if axis else (below if x > 0.37 else above,)
    return nearest


# Ordinary use of the standard library


def lock_file(n):
    entry = '[[package]]\nname = "lib{0}"\nversion = "1.{0}.0"\nextras = ["cli", "docs"]\n'
    return "".join(entry.format(i) for i in range(n))


def pinned_versions(text):
    return {package["name"]: package["version"] for package in tomllib.loads(text)["package"]}


def spreadsheet_references(n):
    """Each cell refers to as many as three of the twenty cells above it."""
    rng = random.Random(n)
    return {
        cell: set(rng.choices(range(max(0, cell - 20), cell), k=min(cell, 3))) for cell in range(n)
    }


def recalculation_order(references):
    return list(graphlib.TopologicalSorter(references).static_order())


def least_typical_measurement(values):
    """Each evaluation of a Gaussian density estimate reads the whole sample."""
    return min(values, key=statistics.kde(values, h=2.0))


def resistor_bank(n):
    rng = random.Random(n)
    return [rng.randrange(10**8, 10**9) for _ in range(n)]


def exact_parallel_resistance(milliohms):
    """The common denominator grows by a few digits with every term."""
    return 1 / sum(fractions.Fraction(1, resistance) for resistance in milliohms)


class AddressCollector(html.parser.HTMLParser):
    def __init__(self):
        super().__init__()
        self.addresses = []

    def handle_data(self, data):
        self.addresses.append(ipaddress.ip_address(data))


def blocklist_page(n):
    rng = random.Random(n)
    addresses = (ipaddress.IPv4Address(rng.getrandbits(32)) for _ in range(n))
    return "<ul>" + "".join(f'<li class="banned">{a}</li>' for a in addresses) + "</ul>"


def public_blocked_addresses(page):
    collector = AddressCollector()
    collector.feed(page)
    collector.close()
    return [str(address) for address in collector.addresses if not address.is_private]
