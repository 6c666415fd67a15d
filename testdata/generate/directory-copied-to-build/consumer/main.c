#include <stage/stage.h>
int main(void) { return stage(); }
