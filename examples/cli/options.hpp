// Options that several subcommands share.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "teamgp/io/csv/options.hpp"

namespace cli {

/// For `transform`. CLI11 alone would read -1 as the largest number, and 010 as 8.
CLI::Validator whole_number();

/// How a table is written. With `is_training`, also what to learn from it.
void add_table_options(CLI::App& command, teamgp::csv_options& table, bool is_training);

}  // namespace cli
