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

/// What every expression of one reading shares.
struct Surroundings {
  Allowance allowance;
  /// Whether functions may look at this machine's files.
  bool may_read_files = false;
  /// False while values come from elsewhere than the file that messages name.
  bool in_own_file = true;
  /// The offset of the innermost expression under way.
  std::uint32_t evaluating = 0;

  /// For a walk over all of the value.
  void charge(const Datum& value) {
    allowance.take_steps(value.values());
    allowance.take_bytes(value.bytes());
  }
  /// As JSON, which may be six times as long.
  [[nodiscard]] std::string encoded(const Datum& value) {
    allowance.take_steps(4 * value.values());
    allowance.take_bytes(8 * value.bytes());
    return value.to_json();
  }
};

using Arguments = std::span<const Datum>;

/// A walk over its arguments and its result is paid for. It charges any more than that itself, beforehand.
struct Function {
  static constexpr std::size_t kAny = SIZE_MAX;

  std::size_t least;
  std::size_t most;
  Datum (*call)(Arguments, Surroundings&);
  /// It only picks from its arguments, at a cost that does not grow with them.
  bool picks = false;
};
using Functions = std::map<std::string_view, Function>;

[[nodiscard]] Functions text_functions();
[[nodiscard]] Functions format_functions();
[[nodiscard]] Functions collection_functions();
[[nodiscard]] Functions number_functions();
[[nodiscard]] Functions encoding_functions();
[[nodiscard]] Functions file_functions();

/// Each throws Fault.
[[nodiscard]] Datum call_function(const std::string& name, Arguments arguments, Surroundings& surroundings);
/// A map's member or a list's item.
[[nodiscard]] Datum entry_of(const Datum& collection, const Datum& key);

}  // namespace berth::hcl
