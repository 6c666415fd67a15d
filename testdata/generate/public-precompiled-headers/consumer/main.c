#include <kite/kite.h>
int main(void) { return kite() != 7; }
