#include "drop_internal.h"
int drop(void) { return Z; }
