inline int f() { return 0; }
