#define Z 0
