#include <inc.h>
int inc(void) { return Z; }
