#include <orbit/v.h>
int b(void);
