int up() { return 0; }
