#include <rook/rook.h>

int main(void) { return rook(); }
