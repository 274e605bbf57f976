// The exports and imports of a library with a thread pool. EXPORT and ALSO name its functions.
#include <pthread.h>

static void *work(void *argument) { return argument; }

void EXPORT(void) {
#ifdef PTHREADS
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
#endif
#pragma omp parallel
    work(NULL);
}

#ifdef ALSO
void ALSO(void) {}
#endif
