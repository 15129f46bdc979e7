// expect: teamgp: a primitive's kernel must take one or two numbers
#include "teamgp/program/primitive.hpp"

constexpr auto sum = teamgp::make_primitive("sum", [](auto a, auto b, auto c) { return a + b + c; });
