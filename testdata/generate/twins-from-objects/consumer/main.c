#include <twin.h>
int main(void) { return twin(0); }
