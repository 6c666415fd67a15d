#include <math.h>
double twin(double x) { return sin(x); }
