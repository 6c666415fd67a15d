int ruff(void) { return 0; }
