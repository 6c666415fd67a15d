int skua(void);
