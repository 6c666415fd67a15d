static inline int kite(void) { return 7; }
