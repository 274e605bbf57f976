// The specification's rules for dependences. The tasks that use a cell fall into sets that complete in turn, so a
// task may begin when as many have completed as there were before its set.
#include "inside.h"
#include <pthread.h>

enum { CELLS = 24 };
enum kind { NONE, IN, OUT, MUTEXINOUTSET, INOUTSET };

struct graph {
    word line, submitted, completed;
    struct task *kept;
    struct cell {
        enum kind latest;
        int submitted, before_latest, completed, holders;
    } cells[CELLS];
};

struct task {
    struct graph *graph;
    struct task *next_kept;
    word line, icvs, event, steps, begun;
    bool is_final;
    char kinds[CELLS];
    int predecessors[CELLS];
};

word new_graph(word line) {
    struct graph *graph = zeroed(1, sizeof *graph);
    graph->line = line;
    return (word)graph;
}

word plan_task(word graph, word line, word is_final) {
    struct task *task = zeroed(1, sizeof *task);
    *task = (struct task){(struct graph *)graph, .line = line, .icvs = icvs(), .is_final = is_final || omp_in_final()};
    return (word)task;
}

void depends(word handle, word first_cell, word last_cell, word kind) {
    char *kinds = ((struct task *)handle)->kinds;
    DEMAND(last_cell < CELLS, 0, "the oracle has no cell %ld", last_cell);
    // Whatever set another task is in, it conflicts with one of two different kinds.
    for (word cell = first_cell; cell <= last_cell; cell++)
        kinds[cell] = (char)(kinds[cell] == NONE || kinds[cell] == kind ? kind : OUT);
}

void submit(word handle, word steps) {
    struct task *task = (struct task *)handle;
    task->steps = steps;
    task->graph->submitted += steps > 0;
    for (int number = 0; number < CELLS; number++) {
        struct cell *cell = &task->graph->cells[number];
        enum kind kind = (enum kind)task->kinds[number];
        if (kind == NONE) continue;
        if (kind == OUT || kind != cell->latest) cell->before_latest = cell->submitted;
        cell->latest = kind;
        cell->submitted += steps > 0;
        task->predecessors[number] = cell->before_latest;
    }
}

void expect_ready(word handle) {
    struct task *task = (struct task *)handle;
    DEMAND(ADD(task->begun, 1) == 0, task->line, "the task began twice");
    for (int number = 0; number < CELLS; number++) {
        struct cell *cell = &task->graph->cells[number];
        int missing = task->predecessors[number] - LOAD(cell->completed);
        DEMAND(missing <= 0, task->line, "the task began before %d of its predecessors on cell %d", missing, number);
        if (task->kinds[number] == MUTEXINOUTSET)
            DEMAND(ADD(cell->holders, 1) == 0, task->line, "the task does not have cell %d to itself", number);
    }
    dawdle();
}

void begin_task(word handle) {
    struct task *task = (struct task *)handle;
    expect_ready(handle);
    DEMAND(icvs() == task->icvs, task->line, "the task did not inherit its parent's ICVs");
    DEMAND(!omp_in_final() == !task->is_final, task->line, "omp_in_final is wrong");
}

void end_step(word handle) {
    struct task *task = (struct task *)handle;
    if (ADD(task->steps, -1) > 1) return;
    for (int number = 0; number < CELLS; number++) {
        if (task->kinds[number] == MUTEXINOUTSET) ADD(task->graph->cells[number].holders, -1);
        if (task->kinds[number] != NONE) ADD(task->graph->cells[number].completed, 1);
    }
    ADD(task->graph->completed, 1);
}

void fulfil(word task, word event) {
    dawdle();
    if (task) end_step(task);
    omp_fulfill_event((omp_event_handle_t)event);
}

static void *fulfil_pair(void *pair) {
    fulfil(((word *)pair)[0], ((word *)pair)[1]);
    return NULL;
}

void fulfil_from_thread(word task, word event) {
    word *pair = zeroed(2, sizeof *pair);
    pair[0] = task;
    pair[1] = event;
    pthread_t thread;
    DEMAND(pthread_create(&thread, NULL, fulfil_pair, pair) == 0, 0, "no thread to fulfil an event");
    pthread_detach(thread);
}

void keep_event(word handle, word event) {
    struct task *task = (struct task *)handle;
    task->event = event;
    task->next_kept = task->graph->kept;
    task->graph->kept = task;
}

void fulfil_kept_events(word handle) {
    struct graph *graph = (struct graph *)handle;
    for (; graph->kept; graph->kept = graph->kept->next_kept) fulfil((word)graph->kept, graph->kept->event);
}

void expect_complete(word handle) {
    struct graph *graph = (struct graph *)handle;
    word completed = LOAD(graph->completed);
    DEMAND(completed == graph->submitted, graph->line, "%ld of %ld tasks are complete", completed, graph->submitted);
}
