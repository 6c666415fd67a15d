#include <skua/skua.h>

int main(void) { return skua(); }
