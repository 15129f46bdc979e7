// expect: teamgp: a representation needs `void mutate(genome&, rng&) const`
#include "teamgp/program/programs.hpp"

struct columns {
  using genome = std::size_t;
  genome random(teamgp::rng&) const { return 0; }
  genome crossover(genome a, genome, teamgp::rng&) const { return a; }
  genome mutate(genome g, teamgp::rng&) const { return g + 1; }
  std::size_t size(genome) const { return 1; }
  teamgp::expression lower(genome g) const { return teamgp::column_expression(g); }
  columns over(const teamgp::column_matrix&) const { return {}; }
};

teamgp::programs_of<columns> made;
