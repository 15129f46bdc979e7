// Reading tables from memory, for training and for prediction, in bytes a second.
#include <benchmark/benchmark.h>

#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>

#include "teamgp/core/rng.hpp"
#include "teamgp/io/csv.hpp"

namespace {

using cell_maker = std::string (*)(teamgp::rng&);

std::string decimal_cell(teamgp::rng& random) { return teamgp::text(static_cast<float>(random.normal())); }
std::string small_integer_cell(teamgp::rng& random) { return teamgp::text(random.below(100)); }
std::string category_cell(teamgp::rng& random) { return teamgp::text("category ", random.below(20)); }

/// Two million cells in rows of `width` features and a label.
std::string csv_of(cell_maker cell, std::int64_t width) {
  teamgp::rng random(1);
  std::string file;
  for (int j = 0; j < width; ++j) file += teamgp::text('x', j, ',');
  file += "y\n";
  for (int row = 0; row < 2'000'000 / width; ++row) {
    for (int j = 0; j < width; ++j) file += cell(random) + ',';
    file += random.chance(0.5) ? "yes\n" : "no\n";
  }
  return file;
}

void time_csv_reader(benchmark::State& state, const std::string& file, auto read) {
  std::istringstream stream(file);
  for ([[maybe_unused]] auto pass : state) {
    stream.clear();
    read(stream.seekg(0));
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(file.size()));
}

void csv_training(benchmark::State& state, cell_maker cell) {
  time_csv_reader(state, csv_of(cell, state.range(0)),
                  [](std::istream& in) { benchmark::DoNotOptimize(teamgp::read_csv(in).rows()); });
}

void csv_prediction(benchmark::State& state, cell_maker cell) {
  std::istringstream training(csv_of(cell, state.range(0)));
  const teamgp::schema trained = teamgp::read_csv(training).schema();
  time_csv_reader(state, training.str(), [&](std::istream& in) {
    for (teamgp::csv_rows rows(in, trained); rows.next(4096).rows() > 0;) continue;
  });
}

BENCHMARK_CAPTURE(csv_training, decimals, decimal_cell)->Arg(40)->Arg(2000);
BENCHMARK_CAPTURE(csv_training, small_integers, small_integer_cell)->Arg(40)->Arg(2000);
BENCHMARK_CAPTURE(csv_training, categories, category_cell)->Arg(40)->Arg(2000);
BENCHMARK_CAPTURE(csv_prediction, decimals, decimal_cell)->Arg(40)->Arg(2000);
BENCHMARK_CAPTURE(csv_prediction, small_integers, small_integer_cell)->Arg(40)->Arg(2000);
BENCHMARK_CAPTURE(csv_prediction, categories, category_cell)->Arg(40)->Arg(2000);

}  // namespace
