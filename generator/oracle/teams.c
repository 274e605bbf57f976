// What a region's threads should find, worked out from what the encountering thread found.
#include "inside.h"
#include <limits.h>

struct team {
    word line, icvs, schedule;
    int level, active_level, parent, parent_size;
    int most, size, entered;
    bool is_exact;
    char present[];
};

static word schedule(void) {
    omp_sched_t kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    // The chunk size of auto means nothing.
    return ((word)(unsigned)kind << 8) + ((kind & ~omp_sched_monotonic) == omp_sched_auto ? 0 : chunk);
}

word icvs(void) { return (schedule() * 1000 + omp_get_max_threads()) * 2 + omp_get_dynamic(); }

void change_icvs(word choice) {
    omp_set_num_threads((int)(1 + choice % 4));
    omp_set_schedule((omp_sched_t)((1 + choice / 4 % 4) | (choice % 3 ? 0 : omp_sched_monotonic)), (int)(choice % 5));
    omp_set_dynamic(choice % 7 == 0);
}

word cancellation(void) { return omp_get_cancellation(); }

word threads_persist(void) { return !omp_get_dynamic() && !getenv("MONOMP_SHARE_WORKERS"); }

word plan_team(word line, word request) {
    int level = omp_get_level(), active_level = omp_get_active_level();
    int most = active_level >= omp_get_max_active_levels() ? 1 : request ? (int)request : omp_get_max_threads();
    int limit = omp_get_thread_limit();
    struct team *team = zeroed(1, sizeof *team + most);
    *team = (struct team){
        .line = line,
        .icvs = icvs(),
        .schedule = schedule(),
        .level = level,
        .active_level = active_level,
        .parent = omp_get_thread_num(),
        .parent_size = omp_get_num_threads(),
        .most = most < limit ? most : limit,
        // Under a limit, the size depends on how many threads other teams have at that moment.
        .is_exact = !omp_get_dynamic() && limit == INT_MAX,
    };
    return (word)team;
}

void enter_team(word handle) {
    struct team *team = (struct team *)handle;
    word line = team->line;
    int number = omp_get_thread_num(), size = omp_get_num_threads();
    DEMAND(size == team->most || (size < team->most && !team->is_exact), line, "%d threads, not %d", size, team->most);
    int seen = __atomic_exchange_n(&team->size, size, __ATOMIC_SEQ_CST);
    DEMAND(seen == 0 || seen == size, line, "one thread sees a team of %d, and another of %d", seen, size);
    DEMAND(number >= 0 && number < size && !ADD(team->present[number], 1), line, "an extra thread %d", number);
    DEMAND(omp_get_level() == team->level + 1, line, "level %d inside level %d", omp_get_level(), team->level);
    DEMAND(omp_get_active_level() == team->active_level + (size > 1), line, "the active level is wrong");
    DEMAND(!omp_in_parallel() == !omp_get_active_level(), line, "omp_in_parallel is wrong");
    DEMAND(omp_get_ancestor_thread_num(team->level) == team->parent, line, "the ancestor's number is wrong");
    DEMAND(omp_get_team_size(team->level) == team->parent_size, line, "the enclosing team's size is wrong");
    DEMAND(schedule() == team->schedule, line, "thread %d did not inherit run-sched-var", number);
    DEMAND(!omp_in_final(), line, "an implicit task is final");
    ADD(team->entered, 1);
    dawdle();
}

void expect_joined(word handle) {
    struct team *team = (struct team *)handle;
    int entered = LOAD(team->entered);
    DEMAND(entered > 0 && entered == team->size, team->line, "%d of %d threads came", entered, team->size);
    DEMAND(omp_get_level() == team->level, team->line, "the level was not restored");
    DEMAND(omp_get_thread_num() == team->parent, team->line, "the thread's number was not restored");
    DEMAND(icvs() == team->icvs, team->line, "the region changed the encountering task's ICVs");
}
