int tern(void) { return 0; }
