// When the main thread calls pthread_exit and no other application thread is left, idle workers must not keep the
// process alive.
//@ timeout: 45
//@ stdout(linux): ended
#include "process.h"
#include "work.h"

static void *last_to_end(void *unused) {
    sleep_us(10000);
    CHECK_EQ(exercise(4), 4);
    // Stays in the buffer until the process exits.
    printf("ended");
    return unused;
}

int main(void) {
    CHECK_EQ(exercise(3), 3);
    spawn(last_to_end, NULL);
    pthread_exit(NULL);
}
