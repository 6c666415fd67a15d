int petrel(void) { return 0; }
