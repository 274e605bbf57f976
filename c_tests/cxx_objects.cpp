// C++ objects in clauses are each built once and destroyed once, and exceptions work inside regions and tasks.
// icx's own code destroys objects that it never built, on any runtime.
//@ skip: icx
#include "work.h"

#include <numeric>
#include <stdexcept>
#include <vector>

static int alive = 0;

// Knows its own address, so a copy made with memcpy is found out.
struct alignas(64) Counted {
    const Counted *self = this;
    int value;

    explicit Counted(int start = 0) : value(start) { ADD(alive, 1); }
    Counted(const Counted &other) : Counted(other.get()) {}
    Counted &operator=(const Counted &other) {
        if (this != &other) value = other.get();
        return *this;
    }
    ~Counted() {
        CHECK(self == this);
        self = nullptr;
        ADD(alive, -1);
    }
    int get() const {
        CHECK(self == this);
        return value;
    }
};

#pragma omp declare reduction(+ : Counted : omp_out.value += omp_in.get())
#pragma omp declare reduction(append : std::vector<int> : omp_out.insert(omp_out.end(), omp_in.begin(), omp_in.end()))

static void in_worksharing() {
    Counted first(5), last, sum;
    std::vector<int> input(100), output;
    std::iota(input.begin(), input.end(), 0);
#pragma omp parallel for firstprivate(first) lastprivate(last) reduction(+ : sum) reduction(append : output)           \
    schedule(dynamic, 3)
    for (auto item = input.begin(); item < input.end(); ++item) {
        sum.value += first.get();
        last.value = *item;
        output.push_back(*item);
    }
    CHECK(last.get() == 99 && sum.get() == 500 && output.size() == 100);
    CHECK_EQ(std::accumulate(output.begin(), output.end(), 0), 4950);
}

static void in_tasks() {
    int chain = 0;
#pragma omp parallel
#pragma omp single
    for (int n = 0; n < 600; n++) {
        Counted copied(n);
#pragma omp task firstprivate(copied) if (n % 3) final(n % 5 == 0)
        {
#pragma omp task firstprivate(copied) untied
            {
#pragma omp taskyield
                CHECK_EQ(copied.get(), n);
            }
        }
#pragma omp task firstprivate(copied) depend(inout : chain) shared(chain)
        CHECK_EQ(copied.get(), chain++);
    }
}

static void in_taskloops(int trips) {
    Counted first(3), last(-1), sum;
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskloop firstprivate(first) lastprivate(last) reduction(+ : sum) num_tasks(7)
        for (int i = 0; i < trips; i++) {
            sum.value += first.get();
            last.value = i;
        }
#pragma omp taskloop firstprivate(first) if (0) nogroup
        for (int i = 0; i < trips; i++) CHECK_EQ(first.get(), 3);
    }
    CHECK_EQ(sum.get(), 3 * trips);
    if (trips > 0) CHECK_EQ(last.get(), trips - 1);
}

static void throw_and_catch(int &caught) {
    try {
        Counted unwound;
        throw std::runtime_error("caught where it was thrown");
    } catch (const std::runtime_error &) {
        ADD(caught, 1);
    }
}

int main() {
    for (int size = 1; size <= 6; size++) {
        omp_set_num_threads(size);
        in_worksharing();
        in_tasks();
        in_taskloops(50);
        in_taskloops(0);
        int caught = 0;
#pragma omp parallel
        {
            throw_and_catch(caught);
#pragma omp task shared(caught)
            throw_and_catch(caught);
        }
        CHECK_EQ(caught, 2 * size);
        CHECK_EQ(alive, 0);
    }
}
