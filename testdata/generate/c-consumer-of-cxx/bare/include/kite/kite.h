int kite(void);
