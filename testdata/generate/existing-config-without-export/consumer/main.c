#include <ruff/ruff.h>

int main(void) { return ruff(); }
