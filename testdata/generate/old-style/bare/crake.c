int crake(void) { return 0; }
