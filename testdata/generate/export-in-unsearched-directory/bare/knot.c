int knot(void) { return 0; }
