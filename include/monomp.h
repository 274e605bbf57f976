/* monomp's own routines. No other runtime has them, so a program that must run on any can find them with dlsym. */
#ifndef MONOMP_H
#define MONOMP_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "0.1.0". */
const char *monomp_version(void);

/* Caps default teams and omp_get_max_threads for every thread of the process. 0 lifts the cap.
 * A lower cap holds at once. A higher one reaches the calling thread and new threads at once, and any other thread at
 * its next safe point. Set from Python, a lower cap waits for Python's threads too. */
void monomp_set_max_threads(int count);

/* Declares that the calling thread is between library calls, so that its teams may grow. Inside a region it does
 * nothing. For the cap, a thread's own call to set a size or the cap is a safe point too.
 * Under balancing, a thread that has called this changes its teams and omp_get_max_threads here, and nowhere else. */
void monomp_safe_point(void);

/* The cap, or 0 when there is none. */
int monomp_get_max_threads(void);

/* Turns balancing on, as MONOMP_BALANCE does. Another thread that has already used OpenMP joins at its next safe point.
 * Returns 0, or -1 after a message that says why it cannot. */
int monomp_balance(void);

/* The same if MONOMP_BALANCE is true, for a program that has yet to use OpenMP. Returns 0. */
int monomp_balance_if_set(void);

/* The CPUs that balancing allots to the calling thread now, or 0 if it has no share. */
int monomp_get_share(void);

/* Describes, as JSON, the settings that `environment` gives on this machine. `environment` is a null-terminated array
 * of "NAME=value" strings, or NULL for this process's own settings. Like snprintf, it writes at most `size` bytes, the
 * terminator included, and returns the length of the whole text. */
size_t monomp_describe(const char *const *environment, char *buffer, size_t size);

/* Starts to record, as MONOMP_PROFILE and MONOMP_TRACE do. Either path may be NULL; with both, the one recording goes
 * to the second. Returns 0 or an errno. */
int monomp_profile_start(const char *profile_path, const char *trace_path);

/* Stops recording; `monomp profile --read PATH` shows the result. Returns 0 or an errno. */
int monomp_profile_stop(void);

/* Until the matching monomp_label_pop, a profile counts the regions that the calling thread opens under this label.
 * Labels nest, and the name is copied. Both work with or without a profile. They return 0, or EINVAL for a null name or
 * a pop with nothing pushed. */
int monomp_label_push(const char *name);
int monomp_label_pop(void);

#ifdef __cplusplus
}
#endif

#endif
