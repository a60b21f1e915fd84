#pragma once

#include <string>

namespace tensorflow {

using std::string;
using tstring = std::string;
using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned int;
using uint64 = unsigned long long;

constexpr int32 kint32max = 0x7FFFFFFF;
constexpr int32 kint32min = -kint32max - 1;
constexpr int64 kint64max = 0x7FFFFFFFFFFFFFFF;
constexpr int64 kint64min = -kint64max - 1;

}  // namespace tensorflow
