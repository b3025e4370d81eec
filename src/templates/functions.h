#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/pattern.h"
#include "templates/context.h"
#include "templates/value.h"

namespace berth::templates {

/// The state of one rendering, which its functions share.
struct Runtime {
  const Context& context;
  Allowance& allowance;
  Rendering rendering;
  /// Whether any value so far was secret. What `scratch` and `executeTemplate` give is then secret too.
  bool has_seen_secret = false;
  Map scratch;
  std::map<std::string, Map, std::less<>> scratch_maps;
  std::map<std::string, CompiledPattern, std::less<>> patterns;
  /// Renders a named template with a value for its dot.
  std::function<std::string(std::string_view, const Value&)> execute;
};

/// One call of a function or method. The accessors throw a Fault for an argument of another type.
struct Call {
  std::string_view name;
  const List& arguments;
  Runtime& runtime;
  Allowance& allowance;

  [[nodiscard]] std::size_t size() const { return arguments.size(); }
  [[nodiscard]] const Value& operator[](std::size_t index) const { return arguments[index]; }
  [[nodiscard]] std::string_view text(std::size_t index) const;
  [[nodiscard]] std::int64_t integer(std::size_t index) const;
  /// An integer that is not negative.
  [[nodiscard]] std::size_t count(std::size_t index) const;
  /// Nil counts as an empty list.
  [[nodiscard]] const List& list(std::size_t index) const;
  [[nodiscard]] const Map& map(std::size_t index) const;

  [[noreturn]] void wrong_type(std::size_t index, std::string_view wanted) const;
  [[noreturn]] void fail(std::string_view cause) const;
};

constexpr std::size_t kAnyNumber = std::numeric_limits<std::size_t>::max();

struct Function {
  std::string_view name;
  std::size_t least_arguments = 0;
  std::size_t most_arguments = 0;
  Value (*run)(const Call&) = nullptr;
};

/// Throws a Fault for a name that is refused or unknown.
[[nodiscard]] const Function& function_named(std::string_view name);
/// Null if the value has no such method. A method's first argument is the value itself.
[[nodiscard]] const Function* find_method(const Value& receiver, std::string_view name);
/// Checks the number of arguments, and charges for one reading of each.
[[nodiscard]] Value invoke(const Function& function, const List& arguments, Runtime& runtime, bool is_method = false);

/// Where `part` first occurs from `start` on, or npos. Unlike std::string_view::find, it takes linear time.
[[nodiscard]] std::size_t find_text(std::string_view text, std::string_view part, std::size_t start = 0);
[[nodiscard]] std::string sha256_hex(std::string_view text);
/// What Nomad tells about a variable. Berth knows only its path, so the indexes and times are 0.
[[nodiscard]] Value variable_metadata(Allowance& allowance, const Value& path);

// Each of these tables is in a file of its name.
[[nodiscard]] std::vector<Function> builtin_functions();
[[nodiscard]] std::vector<Function> collection_functions();
[[nodiscard]] std::vector<Function> encoding_functions();
[[nodiscard]] std::vector<Function> input_functions();
[[nodiscard]] std::vector<Function> number_functions();
[[nodiscard]] std::vector<Function> text_functions();

}  // namespace berth::templates
