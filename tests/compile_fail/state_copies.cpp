// expect: teamgp: state() must give references
#include "teamgp/core/snapshot.hpp"

struct counter {
  int count = 0;
  auto state() { return std::tuple(count); }
};

void save(teamgp::snapshot& state, counter& policy) { state(policy); }
