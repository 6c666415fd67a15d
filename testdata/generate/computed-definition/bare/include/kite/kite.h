int kite(void);
#include <quartz.h>
#ifndef KITE_QUARTZ
#error
#endif
