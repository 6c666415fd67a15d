#include <snipe/snipe.h>
#if __has_include(<tests/check.h>)
#error a header of the tests was installed
#endif

int main(void) { return snipe(); }
