// The vocabulary in which a primitive is written once, for every number type that runs it.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || __FINITE_MATH_ONLY__
#error "teamgp: -ffast-math and its parts change what programs compute; build without them"
#elif defined(__clang__) && defined(__x86_64__)
// Clang has no macros for the parts. Under them these lines are errors, which it prints with their comments.
#pragma float_control(except, on, push)  // teamgp: -ffast-math and its parts change what programs compute
#pragma float_control(pop)
#if __has_warning("-Wnan-infinity-disabled")
#pragma clang diagnostic push
#pragma clang diagnostic error "-Wnan-infinity-disabled"
static_assert(!__builtin_isnan(0.0F) && !__builtin_isinf(0.0F), "teamgp: -ffast-math and its parts change results");
#pragma clang diagnostic pop
#endif
#endif

static_assert(__FLT_EVAL_METHOD__ == 0 || __FLT_EVAL_METHOD__ == 16,
              "teamgp: excess precision, as from -mfpmath=387, changes what programs compute; build without it");
static_assert(sizeof(0.1) == sizeof(double), "teamgp: -fsingle-precision-constant changes results; build without it");

namespace teamgp {

/// Operations on 32-bit floats that give the same bits on every machine.
enum class operation : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  min,         ///< b < a ? b : a
  max,         ///< a < b ? b : a
  less,        ///< Comparisons give a mask: every bit set if true, none if false.
  less_equal,  ///< See `less`.
  equal,       ///< See `less`.
  bit_and,
  bit_or,
  bit_xor,
  bit_add,         ///< The bit patterns added as unsigned integers.
  to_exponent,     ///< The bits of a, shifted left by 23.
  from_exponent,   ///< The bits of a, shifted right by 23.
  parity_to_sign,  ///< The bits of a, shifted left by 31.
  where,           ///< b where mask a is set, otherwise c.
};

/// The float with this bit pattern.
constexpr float float_bits(std::uint32_t bits) { return std::bit_cast<float>(bits); }

/// Gives a number type its operators. `Number` converts from float and has `compute<operation>(a, b, c)`.
template <class Number>
struct number {
  using in = const Number&;
  using enum operation;

  template <std::same_as<bool> Bool>
  explicit operator Bool() const {
    static_assert(sizeof(Bool) == 0, "teamgp: a primitive cannot branch on `auto` numbers; write where(a > b, a, b)");
    return false;
  }

  friend Number operator+(in a, in b) { return Number::template compute<add>(a, b, b); }
  friend Number operator-(in a, in b) { return Number::template compute<subtract>(a, b, b); }
  friend Number operator*(in a, in b) { return Number::template compute<multiply>(a, b, b); }
  friend Number operator/(in a, in b) { return Number::template compute<divide>(a, b, b); }
  friend Number operator-(in a) { return a ^ float_bits(0x80000000); }
  friend Number abs(in a) { return a & float_bits(0x7fffffff); }
  friend Number min(in a, in b) { return Number::template compute<operation::min>(a, b, b); }
  friend Number max(in a, in b) { return Number::template compute<operation::max>(a, b, b); }

  friend Number operator<(in a, in b) { return Number::template compute<less>(a, b, b); }
  friend Number operator<=(in a, in b) { return Number::template compute<less_equal>(a, b, b); }
  friend Number operator>(in a, in b) { return b < a; }
  friend Number operator>=(in a, in b) { return b <= a; }
  friend Number equals(in a, in b) { return Number::template compute<equal>(a, b, b); }
  friend Number is_finite(in a) { return abs(a) < float_bits(0x7f800000); }
  friend Number where(in mask, in a, in b) { return Number::template compute<operation::where>(mask, a, b); }
  friend Number zero_unless(in mask, in a) { return mask & a; }

  friend Number operator&(in a, in b) { return Number::template compute<bit_and>(a, b, b); }
  friend Number operator|(in a, in b) { return Number::template compute<bit_or>(a, b, b); }
  friend Number operator^(in a, in b) { return Number::template compute<bit_xor>(a, b, b); }
  friend Number add_bits(in a, in b) { return Number::template compute<bit_add>(a, b, b); }
  friend Number shift_to_exponent(in a) { return Number::template compute<to_exponent>(a, a, a); }
  friend Number shift_from_exponent(in a) { return Number::template compute<from_exponent>(a, a, a); }
  friend Number shift_to_sign(in a) { return Number::template compute<parity_to_sign>(a, a, a); }
};

}  // namespace teamgp
