#include <petrel/petrel.h>

int main(void) { return petrel(); }
