// What generated programs call to check themselves. A check that fails ends the program with status 99.
// Every value and handle is a `word`, so that the Fortran interface can be made from the declarations here.
// A `line` is where the program set the check up. Nothing is freed, so no check depends on a lifetime.
#pragma once
#include <stdint.h>

typedef int64_t word;
typedef void (*procedure)(word);

// basics.c
void expect(word line, word actual, word expected);
// Returns its argument, which the compiler then cannot see.
word hide(word value);
// Takes no time, or a little, so that threads interleave differently with each GENERATED_PACE.
void dawdle(void);
word new_counter(void);
void add(word counter, word amount);
word value_of(word counter);
// Waits outside the runtime, so it is no task scheduling point.
void await_value(word counter, word least);
// Counts the C++ objects that are alive, none of which may be left at `finish`.
void count_objects(word change);
// Prints the file that the runtime came from.
void finish(void);

// teams.c
// A digest of the current task's ICVs, and a change to all of them that is the same for the same `choice`.
word icvs(void);
void change_icvs(word choice);
word cancellation(void);
// Whether threadprivate values last from one region to the next.
word threads_persist(void);
// `request` is the value of num_threads, or 0 where there is none.
word plan_team(word line, word request);
void enter_team(word team);
void expect_joined(word team);

// loops.c: the iterations of a loop, or other items of work, in each of several rounds.
word new_loop(word line, word trips, word rounds);
word in_round(word loop, word round);
// The logical iteration in which the loop variable has this value.
word iteration(word line, word value, word first, word step, word trips);
// A second visit to an item fails. `visit` makes the calling thread its owner.
void visit(word loop, word item);
void visit_for(word loop, word item, word owner);
void take_turn(word loop, word item);
void expect_visited(word loop, word item);
void expect_all_visited(word loop);
// `kind` is as in omp_sched_t, or 0 for the run-sched-var that the loop's threads had.
void expect_schedule(word loop, word kind, word chunk, word monotonic);
void expect_round_robin(word loop, word chunk, word owners);
void expect_grainsize(word loop, word grainsize, word strict);
void expect_num_tasks(word loop, word tasks);

// graphs.c: sibling tasks, and their dependences on numbered cells.
word new_graph(word line);
word plan_task(word graph, word line, word is_final);
// `kind` is 1 to 4 for in, out, mutexinoutset and inoutset.
void depends(word task, word first_cell, word last_cell, word kind);
// The task is complete after `steps` calls of `end_step`, or at once with none.
void submit(word task, word steps);
// Checks the task's predecessors alone, and `begin_task` its ICVs too.
void expect_ready(word task);
void begin_task(word task);
void end_step(word task);
// Each of these ends a step of `task`, unless that is 0, and fulfils the event: now, in a new thread, or later.
void fulfil(word task, word event);
void fulfil_from_thread(word task, word event);
void keep_event(word task, word event);
void fulfil_kept_events(word graph);
void expect_complete(word graph);

// reductions.c: `identifier` is 0 to 4 for +, max, min, ^ and |.
word new_reduction(word identifier);
// Returns `partial` combined with a new value, which also goes into `total`.
word contribute(word reduction, word partial);
word total(word reduction);

// process.c
word start_thread(procedure body, word argument);
void join_thread(word thread);
void run_in_child(word line, procedure body);
