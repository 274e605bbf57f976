// Regions in functions whose names need care.
namespace grid {
template <class Body> __attribute__((noinline)) void for_each(Body body) {
#pragma omp parallel num_threads(2)
    body();
}

__attribute__((noinline)) void relax(int, const char *) {
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
}

void smooth() {
    for_each([] { __asm__ volatile(""); });
}
} // namespace grid

extern "C" __attribute__((noinline)) void renamed() {
#pragma omp parallel num_threads(2)
    __asm__ volatile("nop");
}

int main() {
    grid::relax(1, "");
    grid::smooth();
    renamed();
}
