int kite(void);
_Static_assert(SLATE==3,"");
