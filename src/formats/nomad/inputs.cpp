#include "formats/nomad/inputs.h"

#include "formats/document/source.h"
#include "formats/hcl/evaluator.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::string_view kVariablePrefix = "NOMAD_VAR_";
constexpr std::string_view kVarOption = "--var";

/// The file's values. Its JSON is read as the map that it also is in HCL, which keeps the types of its scalars.
hcl::Datum::Map values_in(const std::string& source, hcl::Surroundings& surroundings) {
  hcl::Evaluator evaluator(surroundings, [](std::string_view space, const std::string& /*name*/) -> hcl::Datum {
    hcl::fault(0, "a file of variables cannot refer to {}", space);
  });
  if (trim(source).starts_with('{'))
    return evaluator.evaluate(hcl::parse_expression(source, surroundings.allowance)).members();
  const hcl::Block file = hcl::parse_body(source, surroundings.allowance);
  if (!file.blocks.empty())
    hcl::fault(file.blocks.front().offset, "a file of variables holds only lines of name = value");
  hcl::Datum::Map values;
  for (const hcl::Attribute& attribute : file.attributes) values[attribute.name] = evaluator.evaluate(attribute.value);
  return values;
}

}  // namespace

void JobInputs::add_environment(const char* const* environment) {
  for (; *environment != nullptr; ++environment) {
    const std::string entry = *environment;
    const std::size_t sign = entry.find('=');
    if (!entry.starts_with(kVariablePrefix) || sign == std::string::npos) continue;
    const std::string variable = entry.substr(0, sign);
    given_[variable.substr(kVariablePrefix.size())] = {entry.substr(sign + 1), printable(variable), true};
  }
}

Result<> JobInputs::add_file(const std::string& path) {
  const auto document = Source::read(path).and_then([](Source source) {
    source.format = Format::HCL;
    return check_text(std::move(source));
  });
  if (!document) return propagate(document);
  hcl::Surroundings surroundings{.may_read_files = may_read_files_, .in_own_file = false};
  try {
    for (auto& [name, value] : values_in(document->source(), surroundings))
      given_[name] = {std::move(value), document->name()};
  } catch (const hcl::Fault& fault) {
    return invalid("{}: {}", document->position(fault.offset != 0 ? fault.offset : surroundings.evaluating),
                   fault.cause);
  }
  return {};
}

Result<> JobInputs::add(const std::string& assignment) {
  const std::size_t sign = assignment.find('=');
  if (sign == 0 || sign == std::string::npos)
    return invalid("{}: write NAME=VALUE, not {}", kVarOption, quote(assignment));
  given_[assignment.substr(0, sign)] = {assignment.substr(sign + 1), std::string(kVarOption), true};
  return {};
}

const JobInputs::Given* JobInputs::take(const std::string& name) {
  declared_.insert(name);
  const auto found = given_.find(name);
  return found == given_.end() ? nullptr : &found->second;
}

Result<> JobInputs::check_taken(std::vector<std::string>& warnings) const {
  std::map<std::string, std::vector<std::string>> by_file;
  for (const auto& [name, given] : given_) {
    if (declared_.contains(name)) continue;
    if (!given.typed_in) by_file[given.origin].push_back(printable(name));
    if (given.origin != kVarOption) continue;
    const std::vector<std::string_view> known(declared_.begin(), declared_.end());
    return invalid("{}: no job declares a variable {}{}", kVarOption, quote(name),
                   known.empty() ? "" : fmt::format("; did you mean {}?", quote(nearest(name, known))));
  }
  for (const auto& [file, unused] : by_file)
    warnings.push_back(fmt::format("{}: variables that no job declares: {}", file, join(unused, ", ")));
  return {};
}

}  // namespace berth
