// threadprivate and copyin, for plain data and for objects.
#include "threadprivate.h"

int main() { check_threadprivate(); }
