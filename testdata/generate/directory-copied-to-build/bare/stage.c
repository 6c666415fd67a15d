#include <stage/stage.h>
int stage(void) { return V; }
