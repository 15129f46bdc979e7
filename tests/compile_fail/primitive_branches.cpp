// expect: teamgp: a primitive cannot branch on `auto` numbers
#include "teamgp/program/primitive.hpp"

constexpr auto larger = teamgp::make_primitive("larger", [](auto a, auto b) { return a > b ? a : b; });
