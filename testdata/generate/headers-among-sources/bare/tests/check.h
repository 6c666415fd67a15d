int check(void);
