#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "templates/context.h"
#include "templates/value.h"

// A parsed template. It refers to its source, which must outlive it.
namespace berth::templates {

struct Function;
struct Pipeline;

/// One operand, with the fields that follow it: `$x.A.B`. A bare `.A` is a Dot with one field.
struct Term {
  enum class Kind { Constant, Dot, Variable, Call, Parentheses };

  Kind kind = Kind::Constant;
  std::size_t offset = 0;
  Value constant;
  /// Each declaration of a variable has a slot of its own. Slot 0 is `$`.
  std::size_t slot = 0;
  const Function* function = nullptr;
  std::shared_ptr<const Pipeline> inner;
  std::vector<std::string_view> fields;
};

/// A term and its arguments.
using Command = std::vector<Term>;

struct Pipeline {
  /// The variables that it declares or assigns.
  std::vector<std::size_t> slots;
  std::vector<Command> commands;
};

struct Statement;
using Block = std::vector<Statement>;

struct Branch {
  Pipeline pipeline;
  Block body;
};

struct Statement {
  enum class Kind { Text, Action, If, With, Range, Template, Break, Continue };

  Kind kind = Kind::Text;
  std::size_t offset = 0;
  /// The text, or the name of the template to call.
  std::string_view text;
  /// One holds the pipeline of an action or a call. Each `else if` and `else with` adds another.
  std::vector<Branch> branches;
  Block otherwise;
};

struct Definition {
  Block body;
  std::size_t slots = 1;
};

struct Program {
  Definition main;
  std::map<std::string, Definition, std::less<>> named;
  /// Owns the names that statements refer to.
  List names;
};

/// Throws a Fault.
[[nodiscard]] Program parse(std::string_view source, const Delimiters& delimiters, Allowance& allowance);

}  // namespace berth::templates
