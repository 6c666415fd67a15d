#include "impl/kite.c"
