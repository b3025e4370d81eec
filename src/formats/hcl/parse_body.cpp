#include <algorithm>
#include <unordered_set>

#include "formats/hcl/cursor.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

/// The charge for an attribute or a block, whose name goes into several maps before the file is read.
constexpr std::size_t kStepsOfAnItem = 8;

std::string read_label(Cursor& in, std::string_view wanted) {
  if (in.peek() != '"') {
    if (in.word().empty()) in.expected(wanted);
    return in.identifier();
  }
  Expression label = read_quoted(in);
  if (label.kind != Expression::Kind::Text) fault(label.offset, "a name or a label cannot hold ${{...}}");
  return std::move(label.text);
}

void read_items(Cursor& in, Block& body);

void read_block(Cursor& in, Block& block) {
  while (!in.take("{")) {
    in.charge(1);
    block.labels.push_back(read_label(in, R"("=" or "{")"));
  }
  const Cursor::Nested inside(in, true);
  read_items(in, block);
  if (!in.take("}")) fault(block.offset, "the block {} is never closed", quote(block.type));
}

void read_items(Cursor& in, Block& body) {
  std::unordered_set<std::string> names;
  for (char next = in.skip(true); next != 0 && next != '}'; next = in.skip(true)) {
    const std::uint32_t offset = in.offset();
    in.charge(kStepsOfAnItem);
    std::string name = read_label(in, "a key or a block");
    if (!in.take("=")) {
      read_block(in, body.blocks.emplace_back(Block{std::move(name), offset}));
      in.take(",");
      continue;
    }
    if (!names.insert(name).second) fault(offset, "the key {} is given twice", quote(name));
    body.attributes.push_back({std::move(name), offset, read_expression(in)});
    if (!in.take(",") && in.peek() != 0 && in.peek() != '\n' && in.peek() != '}') in.expected("a new line");
  }
}

}  // namespace

const Expression* Block::find(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &found->value;
}

Block parse_body(std::string_view source, Allowance& allowance) {
  Cursor in(source, allowance);
  Block file;
  read_items(in, file);
  if (!in.rest().empty()) fault(in.offset(), "this \"}}\" closes nothing");
  return file;
}

Expression parse_expression(std::string_view source, Allowance& allowance) {
  Cursor in(source, allowance);
  const Cursor::Nested anywhere(in, false);
  Expression expression = read_expression(in);
  if (in.peek() != 0) in.expected("the end");
  return expression;
}

}  // namespace berth::hcl
