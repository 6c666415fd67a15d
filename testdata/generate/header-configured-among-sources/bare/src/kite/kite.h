#include "cfg.h"
int kite(void);
