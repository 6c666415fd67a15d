int kite(void);
#include <quartz.h>
