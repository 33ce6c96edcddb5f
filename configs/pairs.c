/* Counts the pairs below n whose product ends in the bits 001. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    unsigned long n = strtoul(argv[1], NULL, 10), found = 0;
    for (unsigned long i = 0; i < n; i++)
        for (unsigned long j = 0; j < i; j++)
            found += (i * j) % 8 == 1;
    printf("%lu\n", found);
    return 0;
}
