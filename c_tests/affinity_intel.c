// Intel's mask routines, and KMP_AFFINITY's reset and disabled.
//@ only: llvm
//@ skip: peer
//@ env: KMP_AFFINITY=granularity=fine,compact
//@ env: KMP_AFFINITY=granularity=fine,compact,reset
//@ env: KMP_AFFINITY=disabled
#include "affinity_masks.h"

int kmp_set_thread_affinity_mask_initial(void);

static void is_low(void) { CHECK_EQ(mask(), LOW); }

int main(void) {
    use_two_cpus();
    const char *setting = getenv("KMP_AFFINITY");
    CHECK(setting != NULL);
    kmp_affinity_mask_t cpus;
    kmp_create_affinity_mask(&cpus);
    if (strstr(setting, "disabled")) {
        CHECK_EQ(kmp_get_affinity_max_proc(), 0);
        CHECK_EQ(kmp_get_affinity(&cpus), -1);
        kmp_destroy_affinity_mask(&cpus);
        return 0;
    }
    for (int round = 0; round < 2; round++) {
        CHECK_STR(team_masks(2), "12");
        CHECK_EQ(mask(), strstr(setting, "reset") ? BOTH : LOW);
    }
    kmp_set_defaults("KMP_AFFINITY=none");
    CHECK_STR(team_masks(2), "33");
    kmp_set_defaults("KMP_AFFINITY=granularity=fine,compact");
    CHECK_STR(team_masks(2), "12");

    CHECK(kmp_get_affinity_max_proc() > high_cpu);
    CHECK_EQ(kmp_set_affinity(&cpus), EINVAL);
    CHECK_EQ(kmp_set_affinity_mask_proc(-1, &cpus), -1);
    CHECK_EQ(kmp_set_affinity_mask_proc(kmp_get_affinity_max_proc(), &cpus), -1);

    CHECK_EQ(kmp_set_affinity_mask_proc(low_cpu, &cpus), 0);
    CHECK_EQ(kmp_set_affinity(&cpus), 0);
    if (HAS_FORK) CHECK_EQ(status_of(is_low), 0);

    CHECK_EQ(kmp_set_thread_affinity_mask_initial(), 0);
    CHECK_EQ(kmp_get_affinity(&cpus), 0);
    CHECK_EQ(kmp_unset_affinity_mask_proc(low_cpu, &cpus), 0);
    CHECK_EQ(kmp_get_affinity_mask_proc(low_cpu, &cpus), 0);
    CHECK_EQ(kmp_get_affinity_mask_proc(high_cpu, &cpus), 1);
    CHECK_EQ(kmp_set_affinity(&cpus), 0);
    CHECK_EQ(mask(), HIGH);
    kmp_destroy_affinity_mask(&cpus);
}
