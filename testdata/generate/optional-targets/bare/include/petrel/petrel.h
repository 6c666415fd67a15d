int petrel(void);
