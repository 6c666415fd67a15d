#include <tern/tern.h>
#if __has_include(<tern/secret.h>)
#error a private header was installed
#endif

int main(void) { return tern(); }
