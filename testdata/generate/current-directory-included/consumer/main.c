#include <inc.h>
int main(void) { return inc(); }
