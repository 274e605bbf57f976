// Application threads and forked children.
#include "inside.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

struct thread {
    pthread_t id;
    procedure body;
    word argument;
};

static void *run_thread(void *thread) {
    ((struct thread *)thread)->body(((struct thread *)thread)->argument);
    return NULL;
}

word start_thread(procedure body, word argument) {
    struct thread *thread = zeroed(1, sizeof *thread);
    *thread = (struct thread){.body = body, .argument = argument};
    DEMAND(pthread_create(&thread->id, NULL, run_thread, thread) == 0, 0, "no application thread could be started");
    return (word)thread;
}

void join_thread(word thread) { pthread_join(((struct thread *)thread)->id, NULL); }

void run_in_child(word line, procedure body) {
    pid_t child = fork();
    DEMAND(child >= 0, line, "fork failed");
    if (child == 0) {
        body(0);
        _exit(0);
    }
    int status;
    DEMAND(waitpid(child, &status, 0) == child, line, "the child is lost");
    DEMAND(status == 0, line, "the child's wait status is %#x", status);
}
