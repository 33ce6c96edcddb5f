"""Every tuned number of the ladders and their evidence. A test fails if any one is tripled."""

# A higher-order term that would decide a call at the default cap shows in a call of this length.
LONG_NANOS = 150e6
# A row this short costs about as much as a few forks, so sweeps stay below it where they can.
BRIEF_NANOS = 20e6
# A call this short is cheaper than the fork that it runs in.
QUICK_NANOS = 2e6
# A call this long is as much as a doubt is worth, whatever the cap allows.
DOUBT_NANOS = 1.5e9
# A call is kept to this share of the cap, so that noise doesn't get it killed.
SHARE_OF_CAP = 0.75
# A call that costs this many times the cheapest one has outgrown its fixed cost.
OUTGROWN = 8
# A busy neighbour on the same physical core can slow a call by this factor.
NOISE_FACTOR = 2
# The usual error of one row, as a share of its value.
ROW_ERROR = 0.1
# Leaving the caches for main memory can slow the same work by this factor, and no more.
MEMORY_FACTOR = 16
# A line with no loop in it can lose this much a hit to memory: a few misses.
MISS_NANOS = 500
# A slope of C this steep means a wrong exponent: just under the n^0.5 between usual formulas.
STEEP = 0.4
# The top of the curve is its largest size and those within this factor of it.
TOP = 8
# Sizes this factor apart differ enough for a factor of n to stand far above noise.
SPAN = 16
# With this many rungs, one slow row can't tilt a wide sweep past the default tolerance.
RUNGS = 7
# A target that raises at every size up to this one is broken, not choosy.
LARGEST_REJECTED = 1 << 16
