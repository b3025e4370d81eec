#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "formats/hcl/datum.h"

namespace berth::hcl {

/// What throwing and catching a Fault costs, in steps.
constexpr std::size_t kStepsOfAFault = 100;

/// The state that all expressions share while one file is evaluated.
struct Context {
  Allowance allowance;
  /// Whether functions may look at this machine's files.
  bool may_read_files = false;
  /// False for text from `--var` or a file of variables, whose offsets would mean nothing in the job's file.
  bool in_job_file = true;
  /// The offset of the innermost expression being evaluated.
  std::uint32_t current_offset = 0;

  /// Charges the allowance for one pass over the whole value.
  void charge(const Datum& value) {
    allowance.take_steps(value.values());
    allowance.take_bytes(value.bytes());
  }
  /// The value as JSON, charged for escapes that may make its text six times as long.
  [[nodiscard]] std::string charged_json(const Datum& value) {
    allowance.take_steps(4 * value.values());
    allowance.take_bytes(8 * value.bytes());
    return value.to_json();
  }
};

using Arguments = std::span<const Datum>;

/// A built-in function. `call_function` charges for one pass over its arguments and its result; the function must
/// charge for any further work before doing it.
struct Function {
  static constexpr std::size_t kAny = SIZE_MAX;

  std::size_t least_arguments;
  std::size_t most_arguments;
  Datum (*call)(Arguments, Context&);
  /// Its cost does not grow with its arguments, so those passes are not charged.
  bool constant_cost = false;
};
using Functions = std::map<std::string_view, Function>;

[[nodiscard]] Functions text_functions();
[[nodiscard]] Functions format_functions();
[[nodiscard]] Functions collection_functions();
[[nodiscard]] Functions number_functions();
[[nodiscard]] Functions encoding_functions();
[[nodiscard]] Functions file_functions();

/// Each throws Fault.
[[nodiscard]] Datum call_function(const std::string& name, Arguments arguments, Context& context);
/// A map's member or a list's item.
[[nodiscard]] Datum entry_of(const Datum& collection, const Datum& key);

}  // namespace berth::hcl
