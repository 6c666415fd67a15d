int stint(void);
