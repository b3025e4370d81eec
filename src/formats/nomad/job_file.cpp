#include "formats/nomad/job_file.h"

#include <algorithm>
#include <optional>

#include "formats/hcl/evaluator.h"
#include "model/names.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

using hcl::Datum;

/// A variable or a local. It is evaluated when it is first asked for, so they may come in any order.
struct Definition {
  std::uint32_t offset = 0;
  const hcl::Expression* value = nullptr;
  const hcl::Expression* type = nullptr;
  bool begun = false;
  std::optional<Datum> result;
};

class JobFile {
 public:
  JobFile(std::string_view source, JobInputs& inputs)
      : inputs_(inputs),
        context_{.may_read_files = inputs.may_read_files()},
        file_(hcl::parse_body(source, context_.allowance)),
        evaluator_(context_, [this](std::string_view space, const std::string& name) { return find(space, name); }) {}

  EvaluatedFile evaluate(Diagnostics& diagnostics) {
    hcl::Block jobs{.attributes = std::move(file_.attributes)};
    for (hcl::Block& block : file_.blocks) {
      if (block.type == "job") {
        jobs.blocks.push_back(std::move(block));
      } else {
        gather(block.offset, [&] { declare(block); });
      }
    }
    for (const auto& entry : in_order_)
      gather(definitions_.at(entry.first).at(entry.second).offset, [&] { find(entry.first, entry.second); });
    for (const hcl::Block* rule : validations_) gather(rule->offset, [&] { validate(*rule); });
    Datum evaluated;
    gather(0, [&] { evaluated = evaluator_.evaluate(jobs, faults_); });
    for (hcl::Fault& fault : faults_) {
      if (!fault.cause.empty()) diagnostics.problem(fault.offset, "", std::move(fault.cause));
    }
    return {evaluated, evaluator_.gaps()};
  }

 private:
  template <class Step>
  void gather(std::uint32_t offset, Step step) {
    hcl::collect_fault(faults_, context_, offset, step);
  }

  void define(std::string_view space, const std::string& name, Definition definition) {
    const std::uint32_t offset = definition.offset;
    if (!definitions_[space].emplace(name, std::move(definition)).second)
      hcl::fault(offset, "{}.{} is declared twice", space, printable(name));
    in_order_.emplace_back(space, name);
  }

  void declare(const hcl::Block& block) {
    if (block.type == "locals" || block.type == "variables") {
      for (const hcl::Attribute& attribute : block.attributes)
        define(block.type == "locals" ? "local" : "var", attribute.name, {attribute.offset, &attribute.value});
      if (!block.blocks.empty()) hcl::fault(block.blocks.front().offset, "write this as name = {{ ... }}");
      return;
    }
    if (block.type != "variable") {
      hcl::fault(block.offset, "a job file holds job, variable and locals blocks, not {}{}", quote(block.type),
                 suggestion(block.type, names("job", "variable", "variables", "locals")));
    }
    if (block.labels.size() != 1) hcl::fault(block.offset, "a variable takes one label, its name");
    define("var", block.labels.front(), {block.offset, block.find("default"), block.find("type")});
    for (const hcl::Block& rule : block.blocks) validations_.push_back(&rule);
    constexpr auto kKeys = names("default", "type", "description", "sensitive");
    for (const hcl::Attribute& attribute : block.attributes) {
      if (std::ranges::count(kKeys, attribute.name) == 0)
        hcl::fault(attribute.offset, "a variable has no such key{}", suggestion(attribute.name, kKeys));
    }
  }

  void validate(const hcl::Block& rule) {
    const hcl::Expression* condition = rule.find("condition");
    const hcl::Expression* message = rule.find("error_message");
    if (rule.type != "validation" || condition == nullptr || message == nullptr)
      hcl::fault(rule.offset, "the only block in a variable is validation, with condition and error_message");
    if (!evaluator_.evaluate(*condition).as_bool())
      hcl::fault(rule.offset, "the variable is not valid: {}",
                 printable(evaluator_.evaluate(*message).text().substr(0, 500)));
  }

  Datum find(std::string_view space, const std::string& name) {
    auto& known = definitions_[space == "var" ? "var" : "local"];
    const auto found = known.find(name);
    if (found == known.end()) {
      context_.allowance.take_steps(20 * known.size());
      std::vector<std::string_view> others;
      for (const auto& entry : known) others.push_back(std::string_view(entry.first).substr(0, 80));
      hcl::fault(0, "{}.{} is not declared{}", space, printable(name.substr(0, 80)), suggestion(name, others));
    }
    Definition& definition = found->second;
    if (definition.result) return *definition.result;
    if (std::exchange(definition.begun, true)) {
      // A definition that failed earlier also arrives here. The empty cause keeps it from being reported twice.
      hcl::fault(definition.offset, "{}",
                 faults_.empty() ? fmt::format("{}.{} depends on itself", space, printable(name)) : "");
    }
    return *(definition.result =
                 space == "var" ? variable(name, definition) : evaluator_.evaluate_in_file_scope(*definition.value));
  }

  Datum variable(const std::string& name, const Definition& definition) {
    const JobInputs::Given* given = inputs_.take(name);
    if (given == nullptr && definition.value == nullptr)
      hcl::fault(definition.offset, "the variable {} has no value; give one with --var {}=VALUE", quote(name),
                 printable(name));
    const Datum default_value =
        definition.value != nullptr ? evaluator_.evaluate_in_file_scope(*definition.value) : Datum();
    try {
      const Datum value = given != nullptr ? from_outside(*given, definition.type, default_value) : default_value;
      context_.charge(value);
      return definition.type != nullptr ? hcl::convert(value, *definition.type) : value;
    } catch (const hcl::Fault& fault) {
      throw hcl::Fault{definition.offset,
                       fmt::format("the variable {}{}: {}", quote(name),
                                   given != nullptr ? ", from " + given->origin : "", fault.cause),
                       fault.past_limit};
    }
  }

  /// Converts a value given from outside the job. A variable that states no type has that of its default.
  Datum from_outside(const JobInputs::Given& given, const hcl::Expression* type, const Datum& default_value) {
    const bool nests = type != nullptr
                           ? type->kind == hcl::Expression::Kind::Call || type->text == "list" || type->text == "map"
                           : default_value.is_list() || default_value.is_map();
    if (given.is_raw_text && nests) {
      hcl::Context own_context{.allowance = context_.allowance, .in_job_file = false};
      return hcl::Evaluator::without_references(own_context, "it")
          .evaluate(hcl::parse_expression(given.value.text(), own_context.allowance));
    }
    if (type != nullptr || !given.value) return given.value;
    if (default_value.type() == Datum::Type::Number) return Datum::number(given.value.as_number());
    return default_value.type() == Datum::Type::Bool ? Datum::boolean(given.value.as_bool()) : given.value;
  }

  JobInputs& inputs_;
  hcl::Context context_;
  hcl::Block file_;
  hcl::Evaluator evaluator_;
  std::map<std::string_view, std::map<std::string, Definition>> definitions_;
  std::vector<std::pair<std::string_view, std::string>> in_order_;
  std::vector<const hcl::Block*> validations_;
  std::vector<hcl::Fault> faults_;
};

}  // namespace

EvaluatedFile evaluate_file(std::string_view source, JobInputs& inputs, Diagnostics& diagnostics) {
  return JobFile(source, inputs).evaluate(diagnostics);
}

}  // namespace berth::nomad
