#include <drop.h>
int main(void) { return drop(); }
