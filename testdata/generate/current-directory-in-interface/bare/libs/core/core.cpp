#include <lumen/core.h>
int core() { return 0; }
