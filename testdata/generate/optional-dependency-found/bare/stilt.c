int stilt(void) { return 0; }
