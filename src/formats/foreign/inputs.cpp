#include "formats/foreign/inputs.h"

#include "formats/document/source.h"
#include "formats/hcl/evaluator.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::string_view kVariablePrefix = "NOMAD_VAR_";
constexpr std::string_view kVarOption = "--var";

/// The values in a file of variables. JSON is parsed as an HCL map, which keeps the types of its scalars.
hcl::Datum::Map values_in(const std::string& source, hcl::Context& context) {
  auto evaluator = hcl::Evaluator::without_references(context, "a file of variables");
  if (trim(source).starts_with('{'))
    return evaluator.evaluate(hcl::parse_expression(source, context.allowance)).members();
  const hcl::Block file = hcl::parse_body(source, context.allowance);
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
    if (sign == std::string::npos) continue;
    const std::string variable = entry.substr(0, sign);
    environment_[variable] = entry.substr(sign + 1);
    if (!variable.starts_with(kVariablePrefix)) continue;
    given_[variable.substr(kVariablePrefix.size())] = {entry.substr(sign + 1), printable(variable), true};
  }
}

Result<> JobInputs::add_file(const std::string& path) {
  const auto document = Source::read(path).and_then([](Source source) {
    source.format = Format::HCL;
    return check_text(std::move(source));
  });
  if (!document) return propagate(document);
  hcl::Context context{.may_read_files = may_read_files_, .in_job_file = false};
  try {
    for (auto& [name, value] : values_in(document->source(), context))
      given_[name] = {std::move(value), document->name()};
  } catch (const hcl::Fault& fault) {
    return invalid("{}: {}", document->position(fault.offset != 0 ? fault.offset : context.current_offset),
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

std::optional<std::string> JobInputs::take_text(const std::string& name) {
  const Given* given = take(name);
  if (given != nullptr && !given->origin.starts_with(kVariablePrefix)) return given->value.text();
  const auto found = environment_.find(name);
  return found != environment_.end() ? std::optional(found->second) : std::nullopt;
}

Result<> JobInputs::check_taken(std::vector<std::string>& warnings) const {
  std::map<std::string, std::vector<std::string>> by_file;
  for (const auto& [name, given] : given_) {
    if (declared_.contains(name)) continue;
    if (!given.is_raw_text) by_file[given.origin].push_back(printable(name));
    if (given.origin != kVarOption) continue;
    const std::vector<std::string_view> known(declared_.begin(), declared_.end());
    return invalid("{}: no job declares a variable {}{}", kVarOption, quote(name), suggestion(name, known));
  }
  for (const auto& [file, unused] : by_file)
    warnings.push_back(fmt::format("{}: variables that no job declares: {}", file, join(unused, ", ")));
  return {};
}

}  // namespace berth
