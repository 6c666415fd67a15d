int ruff(void);
