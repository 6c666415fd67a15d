int skua(void) { return 0; }
