// Plays the first copy of the library, of some other release, and calls each function of a later copy.
// It lacks the function that the second argument names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// More arguments than any export declares today.
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, double x
typedef long Function(PARAMETERS);

#define BODY(n) static long body##n(PARAMETERS) { return a + b + c + d + e + f + g + h + i + j == 55 && x == 0.5 ? 0##n : -1; }
#define ENTRY(n) body##n,
#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define SIXTY_FOUR(f, n) \
    EIGHT(f, n##0) EIGHT(f, n##1) EIGHT(f, n##2) EIGHT(f, n##3) EIGHT(f, n##4) EIGHT(f, n##5) EIGHT(f, n##6) EIGHT(f, n##7)
#define MANY(f, n) \
    SIXTY_FOUR(f, n##0) SIXTY_FOUR(f, n##1) SIXTY_FOUR(f, n##2) SIXTY_FOUR(f, n##3) \
    SIXTY_FOUR(f, n##4) SIXTY_FOUR(f, n##5) SIXTY_FOUR(f, n##6) SIXTY_FOUR(f, n##7)
#define ALL(f) MANY(f, 0) MANY(f, 1) MANY(f, 2) MANY(f, 3) MANY(f, 4) MANY(f, 5) MANY(f, 6) MANY(f, 7)
ALL(BODY)
static Function *const bodies[] = {ALL(ENTRY)};

static struct { char *name, *version; } asked[sizeof bodies / sizeof *bodies];
static long count;
static const char *lacking;

static void *lookup(const char *name, const char *version, size_t length) {
    if (strcmp(name, lacking) == 0) return NULL;
    if (count == sizeof bodies / sizeof *bodies) abort();
    asked[count].name = strdup(name);
    asked[count].version = strndup(version, length);
    return bodies[count++];
}

void *monomp_first_copy = lookup;

static long call(void *function) { return ((Function *)function)(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0.5); }

int main(int argc, char **argv) {
    lacking = argv[argc - 1];
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library) return fprintf(stderr, "%s\n", dlerror()), 2;
    for (long index = 0; index < count; index++)
        if (call(dlvsym(library, asked[index].name, asked[index].version)) != index)
            return fprintf(stderr, "%s@%s went astray\n", asked[index].name, asked[index].version), 2;
    printf("%ld\n", count);
    fflush(stdout);
    call(dlsym(library, lacking));
}
