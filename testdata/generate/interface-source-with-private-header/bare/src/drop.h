int drop(void);
