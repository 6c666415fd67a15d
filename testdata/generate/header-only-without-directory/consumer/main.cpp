#include <single/single.hpp>
int main() { return f(); }
