// A thread's teams grow again only where it is between library calls, and a cap that it writes back does not stick.
//@ link: monomp
//@ env: OMP_NUM_THREADS=6
#include "process.h"
#include "work.h"

#include <monomp.h>

static void *set_cap(void *cap) {
    monomp_set_max_threads(*(int *)cap);
    return NULL;
}

static void set_cap_elsewhere(int cap) { join(spawn(set_cap, &cap)); }

static void expect(int size) {
    CHECK_EQ(omp_get_max_threads(), size);
#pragma omp parallel
    {
        CHECK_EQ(omp_get_num_threads(), size);
        CHECK_EQ(omp_get_max_threads(), size);
    }
}

static void *new_thread(void *unused) {
    expect(6);
    return unused;
}

static void *writes_what_another_read(void *unused) {
    omp_set_num_threads(2);
    expect(2);
    monomp_set_max_threads(0);
    expect(6);
    return unused;
}

static void lifted_by_another_thread(void) {
    set_cap_elsewhere(2);
    expect(2);
    set_cap_elsewhere(0);
    expect(2);
#pragma omp parallel
    monomp_safe_point();
    expect(2);
    on_threads(1, new_thread);
    monomp_safe_point();
    expect(6);

    // A team's size is an answer too.
    set_cap_elsewhere(3);
    CHECK_EQ(default_size(), 3);
    set_cap_elsewhere(0);
    expect(3);
    omp_set_num_threads(6);
    expect(6);
}

static void written_back(void) {
    monomp_set_max_threads(3);
    int saved = omp_get_max_threads();
    omp_set_num_threads(1);
    expect(1);
    set_cap_elsewhere(0);
    // The library may have sized a buffer by what it writes.
    omp_set_num_threads(saved);
    expect(3);
    monomp_safe_point();
    expect(6);

    monomp_set_max_threads(2);
    on_threads(1, writes_what_another_read);

    // After the cap has gone, the same number is the program's own.
    monomp_set_max_threads(3);
    expect(3);
    monomp_set_max_threads(0);
    omp_set_num_threads(3);
    monomp_safe_point();
    expect(3);
}

int main(void) {
    lifted_by_another_thread();
    written_back();
}
