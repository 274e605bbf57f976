/* The dependence shapes of growth.c. Each is the work of one thread in a team, and calls `work` `count` times. */

#if defined __clang__ || __GNUC__ >= 13
#define HAS_OPENMP_51_DEPENDENCES
#endif

/* Dependences name these bytes, and nothing touches them. */
static char cells[MOST_COUNT + 1] __attribute__((used));

#define TASKS(count, clauses)                                                                                          \
    for (long i = 0; i < (count); i++) {                                                                               \
        PRAGMA(omp task clauses)                                                                                       \
        work();                                                                                                        \
    }

static void inout_chain(long count) { TASKS(count, depend(inout : cells[0])) }

static void new_addresses(long count) { TASKS(count, depend(in : cells[i]) depend(out : cells[i + 1])) }

static void readers_then_writers(long count) {
    TASKS(count / 2, depend(in : cells[0]))
    TASKS(count / 2, depend(out : cells[0]))
}

static void mutexinoutset(long count) { TASKS(count, depend(mutexinoutset : cells[0])) }

static void overlapping_mutexes(long count) { TASKS(count, depend(mutexinoutset : cells[i % 5], cells[(i + 1) % 5])) }

static void mutexes_then_readers(long count) {
    TASKS(count / 2, depend(mutexinoutset : cells[0]))
    TASKS(count / 2, depend(in : cells[0]))
}

static void readers_of_ended_set(long count) {
    TASKS(count / 2, depend(mutexinoutset : cells[0]))
#pragma omp taskwait depend(in : cells[0])
    TASKS(count / 2, depend(in : cells[0]))
}

static void many_dependences(long count) {
    TASKS(1, depend(iterator(long j = 0 : count), out : cells[j]))
    TASKS(count - 2, depend(in : cells[i]))
    TASKS(1, depend(iterator(long j = 0 : count), inout : cells[j]))
}

static void taskwait_depend(long count) {
    for (long cell = 0; cell < count; cell++) {
        TASKS(1, depend(out : cells[cell]))
#pragma omp taskwait depend(in : cells[cell / 2])
    }
}

static void depend_object(long count) {
    omp_depend_t object;
#pragma omp depobj(object) depend(inout : cells[0])
    TASKS(count, depend(depobj : object))
#pragma omp depobj(object) destroy
}

/* A task that is incomplete until the end keeps the whole of a shape's graph pending. */
#define HELD_BACK(shape)                                                                                               \
    static void shape##_held_back(long count) {                                                                        \
        omp_event_handle_t event = 0;                                                                                  \
        PRAGMA(omp task detach(event) depend(out : cells[0]))                                                          \
        compute(1);                                                                                                    \
        shape(count);                                                                                                  \
        omp_fulfill_event(event);                                                                                      \
    }
HELD_BACK(inout_chain)
HELD_BACK(new_addresses)
HELD_BACK(readers_then_writers)
HELD_BACK(mutexinoutset)
HELD_BACK(mutexes_then_readers)

/* The readers become ready at once, past any limit on a queue's length. */
static void waiting_readers(long count) {
    for (long i = 0; i < count; i++) {
#pragma omp task depend(in : cells[0]) priority((int)(i % 1000))
        waited_one_by_one(1);
    }
}
HELD_BACK(waiting_readers)

#ifdef HAS_OPENMP_51_DEPENDENCES
static void inoutset_then_readers(long count) {
    TASKS(count / 2, depend(inoutset : cells[0]))
    TASKS(count / 2, depend(in : cells[0]))
}
HELD_BACK(inoutset_then_readers)

static void all_memory(long count) {
    TASKS(count / 2, depend(in : cells[0]) depend(out : cells[i + 1]))
    TASKS(count / 2, depend(inout : omp_all_memory))
}
HELD_BACK(all_memory)
#endif
