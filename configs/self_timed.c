/* The selfTimed protocol in C. Usage: checksum N TARGET_NANOS */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long long now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}

static unsigned checksum(long n, unsigned sum) {
    for (long i = 0; i < n; i++) sum = sum * 31 + (unsigned)i;
    return sum;
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    volatile unsigned seed = 1, result; /* so that the compiler keeps every call */
    for (long long repeats = 1;; repeats *= 2) {
        long long start = now();
        for (long long i = 0; i < repeats; i++) result = checksum(n, seed);
        long long total = now() - start;
        if (2 * total >= atoll(argv[2])) {
            printf("{\"inner_repeats\": %lld, \"total_nanos\": %lld, \"result_hash\": \"0x%x\"}\n",
                   repeats, total, result);
            return 0;
        }
    }
}
