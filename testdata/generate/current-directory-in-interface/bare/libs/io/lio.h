#include <lumen/core.h>
#include <lumen_io_export.h>
LUMEN_IO_EXPORT int io();
