#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "formats/hcl/datum.h"
#include "formats/hcl/functions.h"
#include "formats/hcl/syntax.h"

namespace berth::hcl {

/// The key, which is empty, under which an evaluated block holds its label.
constexpr std::string_view kLabel;

/// What evaluated blocks lack because of faults.
struct Gaps {
  /// Of each attribute that has no value, and of the blocks around it.
  std::set<std::size_t> offsets;
  /// Whether a `dynamic` block could not be expanded.
  bool lacks_blocks = false;
};

/// Gives expressions and blocks their values. A name that it does not know is a reference for run time, and stays the
/// text `${name}`.
class Evaluator {
 public:
  /// Gives the value of `var.NAME` or `local.NAME`; `space` is `var` or `local`. Throws Fault where there is none.
  using Lookup = std::function<Datum(std::string_view space, const std::string& name)>;

  Evaluator(Context& context, Lookup lookup) : context_(context), lookup_(std::move(lookup)) {}

  /// For values from outside the job, which may not use its variables or locals. The fault at such a reference names
  /// `subject`, which must outlive the evaluator.
  [[nodiscard]] static Evaluator without_references(Context& context, std::string_view subject);

  /// Throws Fault.
  [[nodiscard]] Datum evaluate(const Expression& expression);
  /// The same, with the variables of enclosing `for` and `dynamic` loops hidden: for a variable's or a local's
  /// definition.
  [[nodiscard]] Datum evaluate_in_file_scope(const Expression& expression);
  /// A map of its attributes, and of a list of maps for each type of block in it, `dynamic` ones expanded. What fails
  /// is added to `faults` and to `gaps`, and is null; only a fault past a limit is thrown.
  [[nodiscard]] Datum evaluate(const Block& block, std::vector<Fault>& faults);

  [[nodiscard]] const Gaps& gaps() const { return gaps_; }

 private:
  using Visit = std::function<void(const Datum& key, const Datum& value)>;
  class Binding;

  Datum compute(const Expression& expression);
  const Datum* bound(std::string_view name) const;
  Datum name(const Expression& expression);
  Datum map(const Expression& expression);
  Datum call(const Expression& expression);
  Datum try_or_can(const Expression& expression);
  Datum chain(const Expression& expression);
  Datum path(const Expression& expression);
  Datum follow(Datum value, std::span<const Expression> steps);
  Datum loop(const Expression& expression);
  void each(const Datum& collection, const Visit& visit);
  void append(std::string& text, const Datum& value);
  void expand(const Block& dynamic, Datum::List& made, std::vector<Fault>& faults);
  Datum body(const Block& block, const Datum& label, std::vector<Fault>& faults);

  Context& context_;
  Lookup lookup_;
  std::vector<std::pair<std::string_view, Datum>> bindings_;
  std::size_t depth_ = 0;
  Gaps gaps_;
};

/// Binds a loop's variable for its own lifetime.
class Evaluator::Binding {
 public:
  Binding(Evaluator& evaluator, std::string_view name, Datum value) : bindings_(evaluator.bindings_) {
    bindings_.emplace_back(name, std::move(value));
  }
  ~Binding() { bindings_.pop_back(); }
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

 private:
  std::vector<std::pair<std::string_view, Datum>>& bindings_;
};

/// Runs the step, and adds any Fault that it throws to `faults`. A fault past a limit is thrown on.
template <class Step>
void collect_fault(std::vector<Fault>& faults, Context& context, std::uint32_t offset, Step step) {
  context.current_offset = offset;
  try {
    step();
  } catch (Fault& caught) {
    if (caught.offset == 0) caught.offset = context.current_offset;
    if (caught.past_limit) throw;
    context.allowance.take_steps(kStepsOfAFault, offset);
    faults.push_back(std::move(caught));
  }
}

/// Converts to a type such as `list(string)`. Throws Fault.
[[nodiscard]] Datum convert(const Datum& value, const Expression& type);

}  // namespace berth::hcl
