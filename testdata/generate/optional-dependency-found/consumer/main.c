#include <stilt/stilt.h>

int main(void) { return stilt(); }
