#include <snipe_table.h>
int snipe(void);
