int rook(void) { return 0; }
