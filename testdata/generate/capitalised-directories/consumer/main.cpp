#include <Up/Up.h>
int main() { return up(); }
