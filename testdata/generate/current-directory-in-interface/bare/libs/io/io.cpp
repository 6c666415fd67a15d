#include "lio.h"
int io() { return core(); }
