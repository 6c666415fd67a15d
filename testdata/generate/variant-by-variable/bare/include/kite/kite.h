int kite(void);
_Static_assert(FLAVOUR_STATIC==1,"");
