#include <lumen/core_export.h>
LUMEN_CORE_EXPORT int core();
