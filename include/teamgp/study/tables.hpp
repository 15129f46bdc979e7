// A study's results as tidy CSV.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "teamgp/io/csv/output_cell.hpp"
#include "teamgp/study/record.hpp"

namespace teamgp {

namespace detail {

inline std::size_t column_position(std::vector<std::string>& columns, const std::string& name) {
  const auto position = static_cast<std::size_t>(std::ranges::find(columns, name) - columns.begin());
  if (position == columns.size()) columns.push_back(name);
  return position;
}

/// `figures` are numbers, which need no guarding.
inline std::string csv_line(const std::vector<std::string>& words, const std::vector<std::string>& figures = {}) {
  std::string line;
  for (const std::string& cell : words) line += text(cell.empty() ? "" : csv_cell(cell), ',');
  for (const std::string& cell : figures) line += cell + ',';
  line.back() = '\n';
  return line;
}

inline const std::vector<std::string> run_columns = {"data", "method", "setting", "repeat", "fold", "seed"};

inline std::vector<std::string> cells_of(const run_record& record, const std::vector<std::string>& columns) {
  std::vector<std::string> cells;
  cells.reserve(columns.size());
  for (const std::string& name : columns) cells.push_back(record[name]);
  return cells;
}

}  // namespace detail

/// A row for each run: which it is, how it ended, its scores, where it came from, and last its options.
inline std::string runs_table(std::span<const run_record> records) {
  std::vector<std::string> columns = detail::run_columns;
  columns.insert(columns.end(), {"status", "error"});
  std::vector<std::string> options;
  for (const auto part : {&run_record::results, &run_record::identity}) {
    for (const run_record& record : records) {
      for (const auto& [name, value] : record.*part) {
        detail::column_position(name.starts_with("option_") ? options : columns, name);
      }
    }
  }
  columns.insert(columns.end(), options.begin(), options.end());
  std::string table = detail::csv_line(columns);
  for (const run_record& record : records) {
    std::vector<std::string> cells = detail::cells_of(record, columns);
    cells[detail::run_columns.size()] = record.has_failed() ? "failed" : "ok";
    cells[detail::run_columns.size() + 1] = record.failure;
    table += detail::csv_line(cells);
  }
  return table;
}

/// A row for each kept generation of each search, with a column for each gauge that any search has.
inline std::string generations_table(std::span<const run_record> records) {
  std::vector<std::string> columns = detail::run_columns;
  columns.insert(columns.end(), {"search", "generation", "evaluations", "best_fitness"});
  const std::size_t first_figure = detail::run_columns.size() + 1;
  const std::size_t first_gauge = columns.size();
  const auto position = [&](const std::string& gauge) {
    const auto fixed = std::span(columns).first(first_gauge);
    return detail::column_position(columns, std::ranges::count(fixed, gauge) > 0 ? "gauge_" + gauge : gauge);
  };
  for (const run_record& record : records) {
    for (const auto& search : record.curves.searches) std::ranges::for_each(search.second.gauge_names, position);
  }
  std::string table = detail::csv_line(columns);
  for (const run_record& record : records) {
    for (const auto& [name, past] : record.curves.searches) {
      std::vector<std::string> words = detail::cells_of(record, detail::run_columns);
      words.push_back(name);
      std::vector<std::size_t> places(past.gauge_names.size());
      std::ranges::transform(past.gauge_names, places.begin(), position);
      for (const history::entry& entry : past.entries) {
        std::vector figures{text(entry.generation), text(entry.evaluations), detail::figure_text(entry.best_fitness)};
        figures.resize(columns.size() - first_figure);
        for (std::size_t i = 0; i < std::min(places.size(), entry.gauges.size()); ++i) {
          figures[places[i] - first_figure] = detail::figure_text(entry.gauges[i]);
        }
        table += detail::csv_line(words, figures);
      }
    }
  }
  return table;
}

}  // namespace teamgp
