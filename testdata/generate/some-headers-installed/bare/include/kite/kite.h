int kite(void);
#include <kite/v.h>
#include <kite/more.h>
