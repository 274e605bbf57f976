// job [declares|exact|named]: runs regions until it is killed. It prints omp_get_max_threads and the size of its team
// when either changes. SIGUSR1 makes it idle, or busy again.
//
// As a library, it stands in for native code that Python calls.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void work(void) {
    for (volatile int i = 0; i < 200000; i++) {}
}

int team(void) {
    int size = 0;
#pragma omp parallel reduction(+ : size)
    work(), size++;
    return size;
}

// Whether the sizes stay the same through one call, which spends most of its time in Python.
int is_steady(void (*callback)(void), int times) {
    int size = omp_get_max_threads(), steady = 1;
    while (times--) {
        callback();
        steady &= omp_get_max_threads() == size && team() == size;
    }
    return steady;
}

void write_back(void) { omp_set_num_threads(omp_get_max_threads()); }

// PyTorch's at::set_num_threads.
int _ZN2at15set_num_threadsEi(int size) { // NOLINT(bugprone-reserved-identifier)
    omp_set_num_threads(size);
    return omp_in_parallel();
}

static volatile sig_atomic_t is_idle;

static void toggle(int number) { is_idle = number && !is_idle; }

int main(int count, char **words) {
    const char *mode = count > 1 ? words[1] : "";
    void (*safe_point)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "monomp_safe_point");
    int declares = !strcmp(mode, "declares"), named = !strcmp(mode, "named") ? 12 : 0, last[2] = {0};
    signal(SIGUSR1, toggle);
    if (!strcmp(mode, "exact")) omp_set_dynamic(0);
    for (;;) {
        while (is_idle) usleep(10000);
        if (declares) safe_point();
        int now[2] = {omp_get_max_threads(), named ? 0 : team()};
        if (named) {
#pragma omp parallel num_threads(named) reduction(+ : now[1 : 1])
            work(), now[1]++;
        }
        if (memcmp(now, last, sizeof now) != 0) printf("%d %d\n", now[0], now[1]), fflush(stdout);
        memcpy(last, now, sizeof now);
    }
}
