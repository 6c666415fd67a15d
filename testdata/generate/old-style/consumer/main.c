#include <crake/crake.h>

int main(void) { return crake(); }
