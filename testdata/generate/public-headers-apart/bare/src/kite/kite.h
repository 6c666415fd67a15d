#include "sub/deep.h"
int kite(void);
