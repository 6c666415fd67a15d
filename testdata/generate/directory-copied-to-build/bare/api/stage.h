#include <stage/version.h>
int stage(void);
