// threadprivate and copyin, for plain data and for objects. icx cannot compile copyin of an object.
//@ skip: icx
#include "threadprivate.h"

int main() { check_threadprivate(); }
