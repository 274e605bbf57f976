// Host teams, and distribute.
#include "work.h"

enum { TRIPS = 157, MOST_TEAMS = 5 };
static int tallies[TRIPS];
static volatile int trips = TRIPS;

// A function, because few routines may be called directly inside a teams region.
static void check_initial_thread(int limit) {
    CHECK_EQ(omp_get_num_threads(), 1);
    CHECK_EQ(omp_get_thread_num(), 0);
    CHECK(!omp_in_parallel());
    CHECK(omp_get_thread_limit() <= limit);
}

static void check_team_member(int team, int teams, int limit) {
    CHECK_EQ(omp_get_team_num(), team);
    CHECK_EQ(omp_get_num_teams(), teams);
    CHECK(omp_get_num_threads() <= limit);
#pragma omp task
    CHECK_EQ(omp_get_team_num(), team);
}

static void league(int teams, int limit) {
    int sum = 0;
#pragma omp teams num_teams(teams) thread_limit(limit) reduction(+ : sum)
    {
        int team = omp_get_team_num();
        check_initial_thread(limit);
        ADD(tallies[team], 1);
        sum += team;
#pragma omp parallel num_threads(4)
        check_team_member(team, teams, limit);
    }
    CHECK_ONCE(tallies, teams);
    CHECK_EQ(sum, teams * (teams - 1) / 2);
    CHECK(omp_get_num_teams() == 1 && omp_get_team_num() == 0);
}

#define DISTRIBUTE(type, ...)                                                                                          \
    {                                                                                                                  \
        type end = trips, last = 0;                                                                                    \
        long sum = 0;                                                                                                  \
        PRAGMA(omp teams distribute __VA_ARGS__ num_teams(teams) lastprivate(last) reduction(+ : sum))                 \
        for (type i = 0; i < end; i++) {                                                                               \
            ADD(tallies[i], 1);                                                                                        \
            sum += (long)i;                                                                                            \
            last = i;                                                                                                  \
        }                                                                                                              \
        CHECK_ONCE(tallies, TRIPS);                                                                                    \
        CHECK_EQ(last, TRIPS - 1);                                                                                     \
        CHECK_EQ(sum, TRIPS * (TRIPS - 1) / 2);                                                                        \
    }

static void distribute(int teams) {
    DISTRIBUTE(int, dist_schedule(static))
    DISTRIBUTE(unsigned long, dist_schedule(static, 6))
    DISTRIBUTE(int, parallel for num_threads(3))
    // icx lets a thread's chunks run past the end of its team's.
    if (!IS_INTEL) DISTRIBUTE(unsigned, parallel for num_threads(2) dist_schedule(static, 20) schedule(static, 3))
    DISTRIBUTE(long, parallel for num_threads(3) schedule(dynamic, 2))
    // icx takes the last iteration of every team for the loop's last.
    if (!IS_INTEL) DISTRIBUTE(unsigned long, parallel for num_threads(2) dist_schedule(static, 11) schedule(guided))

#pragma omp teams distribute num_teams(teams) dist_schedule(static, 4)
    for (int i = 0; i < TRIPS; i++) CHECK_EQ(omp_get_team_num(), i / 4 % teams);
}

static int default_league(void) {
    int teams = 0;
#pragma omp teams
    ADD(teams, 1);
    return teams;
}

int main(void) {
    int limit = omp_get_thread_limit();
    CHECK_EQ(default_league(), 1);
    for (int teams = 1; teams <= MOST_TEAMS; teams++) {
        league(teams, 1 + teams % 3);
        distribute(teams);
    }
    CHECK_EQ(omp_get_thread_limit(), limit);
    CHECK_EQ(exercise(6), 6);

    omp_set_num_teams(2);
    omp_set_teams_thread_limit(3);
    CHECK(omp_get_max_teams() == 2 && omp_get_teams_thread_limit() == 3);
    CHECK_EQ(default_league(), 2);
#pragma omp teams
    check_initial_thread(3);
}
