int crake(void);
