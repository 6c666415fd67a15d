#include "snipe.h"
int snipe(void) { return SNIPE_ZERO; }
