#include <quad.h>
int main(void) { return quad(); }
