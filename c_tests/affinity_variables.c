// Each vendor's variables bind the threads of either compiler's code, and nothing is bound before the first region.
// MASKS has a digit for each thread: 1 for the lower CPU, 2 for the higher and 3 for both.
//@ skip: peer
//@ env: MASKS=333
//@ env: MASKS=12 OMP_PLACES=threads
//@ env: MASKS=21 OMP_PLACES={$high},{$low}
//@ env: MASKS=221 OMP_PLACES={$high},{$low} OMP_PROC_BIND=close
//@ env: MASKS=222 OMP_PLACES={$high},{$low} OMP_PROC_BIND=primary
//@ env: MASKS=12 OMP_PLACES={$low}:2:0,{$high}:2:0 OMP_PROC_BIND=spread
//@ env: MASKS=32 OMP_PLACES={$low,$high},{$low},{$low,$high,!$low},!{$low}
//@ env: MASKS=33 OMP_PLACES=threads OMP_PROC_BIND=false
//@ env: MASKS=212 GOMP_CPU_AFFINITY="$high $low"
//@ env: MASKS=121 KMP_AFFINITY=granularity=fine,compact,1,0
//@ env: MASKS=212 KMP_AFFINITY=granularity=fine,scatter,0,1
//@ env: MASKS=112 KMP_AFFINITY=granularity=fine,balanced
//@ env: MASKS=231 KMP_AFFINITY=granularity=fine,proclist=[$high,{$low,$high},$low],explicit
//@ env: MASKS=33 KMP_AFFINITY=disabled OMP_PLACES=threads
//@ env: MASKS=111 KMP_HW_SUBSET=1s,1c,1t
//@ env: MASKS=12 KMP_AFFINITY=verbose OMP_PLACES=threads
//@ stderr: thread 1 bound to OS proc set
//@ env: MASKS=22 OMP_PLACES={32000},{$high}
//@ stderr: names CPUs that cannot be used (32000)
//@ stderr-lines: 1
//@ env: MASKS=33 GOMP_CPU_AFFINITY=32000
//@ stderr: using no binding
//@ env: MASKS=33 OMP_PLACES={0}:2000000000
//@ stderr: OMP_PLACES="{0}:2000000000" is not valid
//@ stderr-lines: 1
#include "affinity_masks.h"

int main(void) {
    use_two_cpus();
    const char *wanted = getenv("MASKS");
    CHECK(wanted != NULL);
    CHECK(omp_get_max_threads() <= 2);
    CHECK(omp_get_num_places() >= 0);
    CHECK_EQ(mask(), BOTH);
    for (int round = 0; round < 3; round++) CHECK_STR(team_masks((int)strlen(wanted)), wanted);
    CHECK_EQ(omp_get_num_procs(), getenv("KMP_HW_SUBSET") ? 1 : 2);
}
