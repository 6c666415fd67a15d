#include <flint.h>
int rook(void);
