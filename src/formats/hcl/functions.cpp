#include "formats/hcl/functions.h"

#include <vector>

#include "model/text.h"

namespace berth::hcl {
namespace {

const Functions& all_functions() {
  static const Functions kAll = [] {
    Functions all;
    for (const auto family :
         {text_functions, format_functions, collection_functions, number_functions, encoding_functions, file_functions})
      all.merge(family());
    return all;
  }();
  return kAll;
}

}  // namespace

Datum call_function(const std::string& name, Arguments arguments, Context& context) {
  const auto found = all_functions().find(name);
  if (found == all_functions().end()) {
    context.allowance.take_steps(10 * kStepsOfAFault);
    std::vector<std::string_view> known;
    for (const auto& entry : all_functions()) known.push_back(entry.first);
    fault(0, "Berth has no function {}{}", quote(name),
          suggestion(name, known, "; write out its result, or pass that with --var"));
  }
  const Function& function = found->second;
  if (arguments.size() < function.least_arguments || arguments.size() > function.most_arguments) {
    const bool few = arguments.size() < function.least_arguments;
    fault(0, "{} takes at {} {}", name, few ? "least" : "most",
          counted(static_cast<std::int64_t>(few ? function.least_arguments : function.most_arguments), "argument"));
  }
  if (function.constant_cost) return function.call(arguments, context);
  for (const Datum& argument : arguments) context.charge(argument);
  Datum result = function.call(arguments, context);
  context.charge(result);
  return result;
}

Datum entry_of(const Datum& collection, const Datum& key) {
  if (collection.is_map()) {
    const auto found = collection.members().find(key.text());
    if (found == collection.members().end()) fault(0, "the map has no key {}", quote(key.text()));
    return found->second;
  }
  if (!collection.is_list()) fault(0, "{} has no member {}", collection.kind(), quote(key.text()));
  const auto index = static_cast<std::size_t>(key.as_integer());
  if (index >= collection.items().size())
    fault(0, "there is no item {} in a list of {}", key.text(), collection.items().size());
  return collection.items()[index];
}

}  // namespace berth::hcl
