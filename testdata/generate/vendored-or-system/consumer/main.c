#include <stint/stint.h>

int main(void) { return stint(); }
