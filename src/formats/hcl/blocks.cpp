// The part of Evaluator that turns blocks into maps.

#include "formats/hcl/evaluator.h"
#include "model/text.h"

namespace berth::hcl {

Datum Evaluator::evaluate(const Block& block, std::vector<Fault>& faults) {
  if (block.labels.size() > 1)
    faults.push_back({block.offset, fmt::format("{} takes one label at most", quote(block.type))});
  return body(block, block.labels.empty() ? Datum() : Datum(block.labels.front()), faults);
}

Datum Evaluator::body(const Block& block, const Datum& label, std::vector<Fault>& faults) {
  Allowance& allowance = context_.allowance;
  allowance.take_steps(2 + block.attributes.size() + block.blocks.size(), block.offset);
  allowance.take_bytes(label.bytes());
  const std::size_t faults_before = faults.size();
  Datum::Map members;
  if (label) members.emplace(kLabel, label);
  for (const Attribute& attribute : block.attributes) {
    allowance.take_bytes(attribute.name.size());
    collect_fault(faults, context_, attribute.offset,
                  [&] { members.emplace(attribute.name, evaluate(attribute.value).at(attribute.offset)); });
    if (members.try_emplace(attribute.name, Datum().at(attribute.offset)).second)
      gaps_.offsets.insert(attribute.offset);
  }
  std::map<std::string_view, Datum::List> inner;
  for (const Block& child : block.blocks) {
    if (child.type != "dynamic") {
      inner[child.type].push_back(evaluate(child, faults));
    } else if (child.labels.size() != 1) {
      faults.push_back({child.offset, "dynamic takes one label: the type of block to make"});
      gaps_.lacks_blocks = true;
    } else {
      bool expanded = false;
      collect_fault(faults, context_, child.offset, [&] {
        expand(child, inner[child.labels.front()], faults);
        expanded = true;
      });
      gaps_.lacks_blocks |= !expanded;
    }
  }
  for (auto& [type, made] : inner) {
    if (made.empty()) continue;
    allowance.take_bytes(type.size());
    const std::uint32_t offset = made.front().offset();
    if (!members.emplace(type, Datum(std::move(made)).at(offset)).second)
      faults.push_back({offset, fmt::format("{} is given both as a key and as a block; keep one", quote(type))});
  }
  if (faults.size() > faults_before) gaps_.offsets.insert(block.offset);
  return Datum(std::move(members)).at(block.offset);
}

void Evaluator::expand(const Block& dynamic, Datum::List& made, std::vector<Fault>& faults) {
  const Expression* collection = dynamic.find("for_each");
  const Expression* iterator = dynamic.find("iterator");
  const Expression* labels = dynamic.find("labels");
  const std::size_t known = 1 + (iterator != nullptr ? 1 : 0) + (labels != nullptr ? 1 : 0);
  if (collection == nullptr || dynamic.attributes.size() != known || dynamic.blocks.size() != 1 ||
      dynamic.blocks.front().type != "content") {
    fault(dynamic.offset, "dynamic takes for_each and one content block, and may have labels and iterator");
  }
  each(evaluate(*collection), [&](const Datum& key, const Datum& value) {
    context_.allowance.take_steps(4);
    const Binding binding(*this, iterator != nullptr ? iterator->text : dynamic.labels.front(),
                          Datum::Map{{"key", key}, {"value", value}});
    const Datum given = labels != nullptr ? evaluate(*labels) : Datum::List{};
    if (given.items().size() > 1) fault(labels->offset, "a block takes one label at most");
    const Datum label = given.items().empty() ? Datum() : Datum(given.items().front().text());
    made.push_back(body(dynamic.blocks.front(), label, faults).at(dynamic.offset));
    if (gaps_.offsets.contains(dynamic.blocks.front().offset)) gaps_.offsets.insert(dynamic.offset);
  });
}

}  // namespace berth::hcl
