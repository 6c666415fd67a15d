#include <lio.h>
int main() { return io(); }
