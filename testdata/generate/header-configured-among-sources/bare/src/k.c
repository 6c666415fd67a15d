int kite(void) { return 7; }
