// A known number of each construct, on a team of three. With an argument, it does so in a forked child instead.
#include "process.h"

// libgomp has no such routine.
__attribute__((weak)) int omp_control_tool(int command, int modifier, void *argument);

int main(int count, char **arguments) {
    (void)arguments;
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    int status = 0, child = count > 1 ? fork() : 0;
    if (child != 0) _exit(waitpid(child, &status, 0) == child ? status != 0 : 1);

    int chain = 0, total = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(dynamic, 10)
        for (int n = 0; n < 1000; n++) ADD(total, 1);
#pragma omp for schedule(guided) ordered
        for (int n = 0; n < 7; n++) {
#pragma omp ordered
            chain++;
        }
#pragma omp critical
        total++;
        omp_set_nest_lock(&lock);
        CHECK_EQ(omp_test_nest_lock(&lock), 2);
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
#pragma omp single
        {
            // Enough fine tasks for every shortcut to apply.
#pragma omp taskloop grainsize(1)
            for (int n = 0; n < 2000; n++) ADD(total, 0);
            omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp task depend(inout : chain) detach(event)
            chain++;
#pragma omp task depend(in : chain) if (count > 0)
            ADD(total, 0);
            omp_fulfill_event(event);
#pragma omp taskwait
        }
        ADD(total, 0);
    }
#pragma omp parallel for num_threads(3) schedule(dynamic)
    for (int n = 0; n < 5; n++) ADD(total, 1);
    omp_destroy_nest_lock(&lock);
    printf("control: %d\n", omp_control_tool(3, 4, NULL));
    return chain != 8;
}
