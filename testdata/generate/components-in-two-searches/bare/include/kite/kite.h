int kite(void);
_Static_assert(BASALT_io+BASALT_zip==4,"");
