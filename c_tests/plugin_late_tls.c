// The runtime loads after other libraries have taken all the spare static TLS, and then works on threads that were
// there before it.
//@ skip: windows
//@ host: plain
//@ plugin: same -DPLUGIN
//@ plugin: plain -DHOG
#include "process.h"
#include "work.h"

void use(void);

#if defined PLUGIN
void use(void) {
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    CHECK_EQ(exercise(3), 3);
}
#elif defined HOG
__attribute__((tls_model("initial-exec"))) _Thread_local char hoard[8];
char *find_hoard(void) { return hoard; }
#else
// The loader takes files with different names and inodes for different libraries.
static void use_up_static_tls(const char *hog) {
    static char image[1 << 18];
    FILE *original = fopen(hog, "rb");
    CHECK(original);
    size_t size = fread(image, 1, sizeof image, original);
    fclose(original);
    for (int n = 0; n < 2000; n++) {
        char name[32];
        snprintf(name, sizeof name, "./hog%d.so", n);
        FILE *copy = fopen(name, "wb");
        CHECK(copy && fwrite(image, 1, size, copy) == size && fclose(copy) == 0);
        if (!dlopen(name, RTLD_NOW)) break;
    }
    const char *error = dlerror();
    REQUIRE(error && strstr(error, "static TLS"), "a loader whose static TLS runs out");
}

static void *plugin;

static void use_plugin(void) { IN(LOAD(plugin), use)(); }

static void *use_when_loaded(void *unused) {
    WAIT_UNTIL(LOAD(plugin));
    use_plugin();
    return unused;
}

int main(int argc, char **argv) {
    CHECK_EQ(argc, 3);
    pthread_t older = spawn(use_when_loaded, NULL);
    use_up_static_tls(argv[2]);
    STORE(plugin, open_plugin(argv[1]));
    use_plugin();
    join(older);
    on_threads(2, use_when_loaded);
    CHECK_EQ(status_of(use_plugin), 0);
}
#endif
