#include <string>
extern "C" int kite(void) { return std::string(7,'x').size(); }
