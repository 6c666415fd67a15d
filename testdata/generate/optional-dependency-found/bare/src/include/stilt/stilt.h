int stilt(void);
