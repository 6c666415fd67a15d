#include <cog/a.h>
#include <cog/b.h>
int main(void) { return a() + b(); }
