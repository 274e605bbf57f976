#pragma once

struct Library {
    // Sums 1 to `count` on a team of four.
    long (*sum)(long count);
    // Calls `callback` on each thread of a team of four, and adds up the results.
    int (*on_each_thread)(int (*callback)(void));
    // The number of threads that a region gets when it asks for four.
    int (*team_size)(void);
};

extern const struct Library library;
