#include <quartz.h>
int stint(void) { return quartz(); }
