#include "inc_config.h"
int inc(void);
