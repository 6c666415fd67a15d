int secret(void);
