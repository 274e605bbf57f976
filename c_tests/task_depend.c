// in, out, inout and mutexinoutset, named directly, through iterators and through dependence objects.
#include "work.h"

enum { CELLS = 7, TASKS = 1500 };

// Each task is told what a serial run would show it, and its cells must say the same.
static void random_graph(unsigned seed) {
    int writes[CELLS] = {0}, reads[CELLS] = {0}, planned_writes[CELLS] = {0}, planned_reads[CELLS] = {0};
    for (int n = 0; n < rounds(TASKS); n++) {
        int read = rand_r(&seed) % CELLS, written = rand_r(&seed) % CELLS;
        int read_sees = planned_writes[read], write_sees = planned_writes[written]++;
        int readers_before = planned_reads[written];
        planned_reads[read]++;
#pragma omp task depend(in : writes[read]) depend(inout : writes[written]) shared(writes, reads) if (n % 11)
        {
            CHECK_EQ(LOAD(writes[read]), read_sees);
            CHECK_EQ(LOAD(reads[written]), readers_before);
            if (n % 64 == 0) sleep_us(50);
            ADD(reads[read], 1);
            CHECK_EQ(ADD(writes[written], 1), write_sees);
        }
    }
#pragma omp taskwait
    CHECK(memcmp(writes, planned_writes, sizeof writes) == 0);
}

static void mutual_exclusion(void) {
    int cells[3] = {-1, -1, -1};
#pragma omp task depend(out : cells[0], cells[1], cells[2]) shared(cells)
    memset(cells, 0, sizeof cells);
    // Each takes two of the three, in the orders that deadlock locks taken one by one.
    for (int n = 0; n < 90; n++) {
        int a = n % 3, b = (n + 1) % 3;
#pragma omp task depend(mutexinoutset : cells[a], cells[b]) shared(cells) if (n % 13)
        {
            add_slowly(&cells[a]);
            add_slowly(&cells[b]);
        }
    }
#pragma omp task depend(in : cells[1]) shared(cells)
    CHECK_EQ(cells[1], 60);
#pragma omp taskwait
    CHECK(cells[0] == 60 && cells[2] == 60);
}

static void iterators(int count) {
    int cells[200] = {0};
    for (int n = 0; n < count; n++) {
#pragma omp task depend(out : cells[n]) shared(cells)
        add_slowly(&cells[n]);
    }
#pragma omp task depend(iterator(n = 0 : count), inout : cells[n]) shared(cells)
    CHECK_ONCE(cells, count);
#pragma omp taskwait depend(iterator(n = 0 : count), in : cells[n])
    for (int n = 0; n < count; n++) CHECK_EQ(cells[n], 0);
#pragma omp taskwait
}

static void objects(void) {
    int value = 0;
    omp_depend_t object;
#pragma omp depobj(object) depend(inout : value)
    for (int n = 0; n < 20; n++) {
#pragma omp task depend(depobj : object) shared(value)
        {
            CHECK_EQ(LOAD(value), n);
            add_slowly(&value);
        }
    }
#pragma omp depobj(object) update(mutexinoutset)
    for (int n = 0; n < 20; n++) {
#pragma omp task depend(depobj : object) shared(value)
        add_slowly(&value);
    }
#pragma omp depobj(object) update(in)
#pragma omp taskwait depend(depobj : object)
    CHECK_EQ(value, 40);
#pragma omp depobj(object) destroy
#pragma omp taskwait
}

// Dependences bind siblings only: a child that names its parent's variable must not wait for the parent.
static void only_siblings(void) {
    int value = 0;
#pragma omp task depend(inout : value) shared(value)
    {
#pragma omp task depend(inout : value) depend(in : value) depend(out : value) shared(value)
        value++;
#pragma omp taskwait
    }
#pragma omp taskwait depend(in : value)
    CHECK_EQ(value, 1);
#pragma omp taskwait
}

// Readers run side by side, and `taskwait depend` waits for no task that it does not name.
static void no_needless_waits(void) {
    int value = 0, other = 0, arrived = 0;
#pragma omp parallel num_threads(4)
#pragma omp single
    {
        for (int n = 0; n < 2; n++) {
#pragma omp task depend(in : value)
            meet(&arrived, 3 + value);
        }
        WAIT_UNTIL(LOAD(arrived) == 2);
#pragma omp task depend(out : other)
        other = 1;
#pragma omp taskwait depend(in : value, other)
        CHECK_EQ(other, 1);
        meet(&arrived, 3);
    }
}

static void all_kinds(unsigned seed) {
    random_graph(seed);
    mutual_exclusion();
    iterators(200);
    iterators(0);
    objects();
    only_siblings();
}

int main(void) {
    all_kinds(0);
    for (int size = 1; size <= 4; size++) {
#pragma omp parallel num_threads(size)
        {
#pragma omp single
            all_kinds(size);
#pragma omp task
            all_kinds(10 + omp_get_thread_num());
        }
    }
    no_needless_waits();
}
