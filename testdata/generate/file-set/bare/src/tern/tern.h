int tern(void);
