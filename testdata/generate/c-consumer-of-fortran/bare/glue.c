void hello(void);
int quad(void) { hello(); return 0; }
