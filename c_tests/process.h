// Threads and plug-ins, for the test programs.
#pragma once
#include "check.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#ifdef _WIN32
#include "process_windows.h"
#else
#include "process_linux.h"
#endif

static inline pthread_t spawn(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, body, argument), 0);
    return thread;
}

static inline void join(pthread_t thread) { CHECK_EQ(pthread_join(thread, NULL), 0); }

// Runs `body` on `count` new threads at once. Each gets a pointer to its number, an int.
static inline void on_threads(int count, void *(*body)(void *)) {
    pthread_t threads[64];
    int numbers[64];
    CHECK(count <= LENGTH(threads));
    for (int n = 0; n < count; n++) {
        numbers[n] = n;
        threads[n] = spawn(body, &numbers[n]);
    }
    for (int n = 0; n < count; n++) join(threads[n]);
}

// The plug-in's own definition of something that this file declares.
#define IN(plugin, name) (*(__typeof__(name) *)symbol_in(plugin, #name))
