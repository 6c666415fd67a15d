#include <kite/kite.h>
int kite(void) { return 7; }
