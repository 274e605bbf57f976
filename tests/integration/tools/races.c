// Each case is free of races. With a second argument, it leaves out what orders its uses of `contested`.
#include "check.h"

int contested, cells[64];
static bool is_racy;

static void pause_briefly(void) { sleep_us(20000); }

static void regions(void) {
#pragma omp parallel num_threads(2)
    if (is_racy || omp_get_thread_num() == 1) contested++;
    contested++;
}

static void barrier(void) {
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0) contested++;
        if (!is_racy) {
#pragma omp barrier
        }
        if (omp_get_thread_num() == 1) contested++;
    }
}

static void copyprivate(void) {
#pragma omp parallel num_threads(3)
    {
        int values[4] = {0};
#pragma omp single copyprivate(values)
        values[2] = 7;
        CHECK_EQ(values[2], 7);
        if (is_racy) contested++;
    }
}

static void reduction(void) {
    int sum = 0, tallies[4] = {0};
#pragma omp parallel for num_threads(12) reduction(+ : sum, tallies)
    for (int n = 0; n < 120; n++) {
        sum += n, tallies[n % 4]++;
        if (is_racy) contested++;
    }
    CHECK_EQ(sum + tallies[1], 119 * 60 + 30);
}

static void doacross(void) {
#pragma omp parallel for num_threads(2) ordered(1) schedule(static, 1)
    for (int n = 1; n < LENGTH(cells); n++) {
        if (is_racy) contested++;
#pragma omp ordered depend(sink : n - 1)
        cells[n] = cells[n - 1] + 1;
#pragma omp ordered depend(source)
    }
}

// The tasks' memory is used again and again, by threads that nothing orders.
static void many_tasks(void) {
#pragma omp parallel num_threads(3)
#pragma omp single
    for (int n = 0; n < 2000; n++) {
        if (n % 200 == 0) pause_briefly();
#pragma omp task firstprivate(n)
        {
            __atomic_fetch_add(&cells[n % 64], n, __ATOMIC_RELAXED);
            if (is_racy) contested++;
        }
        if (is_racy) contested++;
    }
}

static void undeferred_dependence(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : contested)
        contested++;
        pause_briefly();
        if (is_racy) contested++;
#pragma omp task depend(in : contested) if (0)
        CHECK(contested > 0);
    }
}

static void dependence_wait(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : contested)
        contested++;
        pause_briefly();
        if (!is_racy) {
#pragma omp taskwait depend(in : contested)
        }
        contested++;
    }
}

static void task_reduction(void) {
    int sum = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskloop reduction(+ : sum) grainsize(1)
    for (int n = 0; n < 12; n++) {
        pause_briefly();
        sum += n;
        if (is_racy) contested++;
    }
    CHECK_EQ(sum, 66);
}

static void teams(void) {
    cells[0] = cells[1] = 1;
#pragma omp teams num_teams(2)
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0) cells[omp_get_team_num()]++;
        if (is_racy) contested++;
    }
    CHECK_EQ(cells[0] + cells[1], 4);
}

int main(int count, char **arguments) {
#define CASE(name) {#name, name}
    const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(regions),         CASE(barrier),        CASE(copyprivate),
                 CASE(reduction),       CASE(doacross),       CASE(many_tasks),
                 CASE(dependence_wait), CASE(task_reduction), CASE(undeferred_dependence),
                 CASE(teams)};
    is_racy = count > 2;
    for (int n = 0; n < LENGTH(cases); n++) {
        if (count == 1) puts(cases[n].name);
        else if (strcmp(arguments[1], cases[n].name) == 0) cases[n].run();
    }
}
