// The affinity format, and the display that each thread makes when its team's affinity changes.
//@ skip: peer
//@ env: OMP_DISPLAY_AFFINITY=true OMP_PLACES={$high},{$low} OMP_AFFINITY_FORMAT="L%L n%n of %N"
#include "affinity_masks.h"

#ifdef __clang__
enum { DISPLAY = STDOUT_FILENO };
#else
enum { DISPLAY = STDERR_FILENO };
#endif

// What a region displays, on the stream that the compiler's own runtime uses.
static const char *displayed_by(int size) {
    static char text[256];
    int ends[2], saved = dup(DISPLAY);
    CHECK_EQ(pipe(ends), 0);
    dup2(ends[1], DISPLAY);
    team_masks(size);
    dup2(saved, DISPLAY);
    close(ends[1]);
    text[read(ends[0], text, sizeof text - 1)] = '\0';
    close(ends[0]);
    close(saved);
    return text;
}

int main(void) {
    use_two_cpus();
    char text[64], wanted[64];
    CHECK_EQ(omp_get_affinity_format(text, 5), strlen("L%L n%n of %N"));
    CHECK_STR(text, "L%L ");
    CHECK_EQ(omp_capture_affinity(NULL, 0, NULL), strlen("L0 n0 of 1"));

    const char *lines = displayed_by(2);
    CHECK(strlen(lines) == 22 && strstr(lines, "L1 n0 of 2\n") && strstr(lines, "L1 n1 of 2\n"));
    CHECK_STR(displayed_by(2), "");
    omp_set_affinity_format("%N alone");
    CHECK_STR(displayed_by(1), "1 alone\n");

    omp_capture_affinity(text, sizeof text, "%0.3a|%{process_id}|%.6A|%3t|%T|%q");
    snprintf(wanted, sizeof wanted, "-01|%d|%6d|0  |1|undefined", getpid(), high_cpu);
    CHECK_STR(text, wanted);
}
