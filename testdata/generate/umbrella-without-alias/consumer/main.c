#include <orbit/a.h>
int main(void) { return b(); }
