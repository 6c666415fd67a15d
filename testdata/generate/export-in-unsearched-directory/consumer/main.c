#include <knot/knot.h>

int main(void) { return knot(); }
