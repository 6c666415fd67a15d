int quad(void);
