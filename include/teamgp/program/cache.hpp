// A bounded memory of what effective programs gave, so that a program born again is not evaluated again.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "teamgp/core/rng.hpp"
#include "teamgp/program/expression.hpp"

namespace teamgp {

/// Safe to use from several threads; copies share their entries. Each key has one place, and takes it from whatever
/// was there. As only pure results go in, a hit and a miss give the same answer.
template <class Result>
class program_cache {
 public:
  /// Holds about `megabytes` of results of `result_bytes` each, and at most 4,096. With 0 it holds none.
  program_cache(std::size_t megabytes, std::size_t result_bytes)
      : places_(std::make_shared<std::vector<place>>(
            std::min<std::size_t>((megabytes << 20) / (result_bytes + 1024), 4096))) {}

  std::optional<Result> find(const expression& program, std::size_t variant) const {
    if (places_->empty()) return {};
    place& at = place_of(program, variant);
    const std::lock_guard lock(at.mutex);
    return at.variant == variant && at.program == program ? at.result : std::nullopt;
  }

  void store(const expression& program, std::size_t variant, const Result& result) const {
    if (places_->empty()) return;
    place& at = place_of(program, variant);
    const std::lock_guard lock(at.mutex);
    at.program = program;
    at.variant = variant;
    at.result = result;
  }

  /// `compute(program)`, or what it gave before for this program and `variant`.
  template <class Compute>
  Result operator()(const expression& program, std::size_t variant, Compute compute) const {
    if (std::optional<Result> known = find(program, variant)) return std::move(*known);
    Result result = compute(program);
    store(program, variant, result);
    return result;
  }

 private:
  struct place {
    std::mutex mutex;
    expression program;
    std::size_t variant = 0;
    std::optional<Result> result;
  };

  place& place_of(const expression& program, std::size_t variant) const {
    return (*places_)[mix(expression_hash{}(program), variant) % places_->size()];
  }

  std::shared_ptr<std::vector<place>> places_;
};

}  // namespace teamgp
