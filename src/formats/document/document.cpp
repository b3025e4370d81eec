#include "formats/document/document.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <cstring>
#include <functional>

#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr Value kAbsent;
/// Up to this many keys, comparing each with each is faster than hashing.
constexpr std::size_t kFewKeys = 16;
constexpr std::size_t kMostDuplicatesKept = 100;
/// A list longer than this is longer than any list of nodes or deployments.
constexpr std::size_t kLongList = 1 << 20;

std::size_t size_in_quotes(std::string_view text) {
  std::size_t size = text.size() + 2;
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n' || c == '\r' || c == '\t') {
      size += 1;
    } else if (static_cast<unsigned char>(c) < ' ') {
      size += 5;
    }
  }
  return size;
}

bool find_path(const Value& from, const Value* target, std::string& path) {
  if (&from == target) return true;
  for (const Value& child : from.children()) {
    if (!find_path(child, target, path)) continue;
    const std::string step =
        from.is_map() ? '.' + printable(child.key.substr(0, 80)) : fmt::format("[{}]", &child - from.first);
    path.insert(0, step);
    return true;
  }
  return false;
}

}  // namespace

const Value& Value::operator[](std::string_view member) const {
  if (!is_map()) return kAbsent;
  const auto members = children();
  const auto found = std::ranges::find(members, member, &Value::key);
  return found == members.end() ? kAbsent : *found;
}

std::size_t size_as_json(const Value& value) {
  std::size_t size = (value.key.empty() ? 0 : size_in_quotes(value.key) + 1) + size_in_quotes(value.text) + 1;
  for (const Value& child : value.children()) size += size_as_json(child);
  return size;
}

Document::Document(std::string name, std::string source, std::size_t lines_before)
    : name_(std::move(name)),
      source_(std::make_unique<std::string>(std::move(source))),
      arena_(std::make_unique<std::pmr::monotonic_buffer_resource>()),
      lines_before_(lines_before) {}

std::string Document::position(std::size_t offset) const {
  const std::string_view before = std::string_view(*source_).substr(0, offset);
  // Some spreadsheets end their lines with a carriage return alone.
  const char line_end = source_->find('\n') == std::string::npos ? '\r' : '\n';
  return fmt::format("{}:{}:{}", name_, std::ranges::count(before, line_end) + lines_before_ + 1,
                     before.size() - before.rfind(line_end));
}

std::string Document::place(const Value& value) const {
  std::string path;
  for (const Value& root : roots_) {
    if (find_path(root, &value, path)) break;
  }
  // A top-level index is dropped, since the line number already identifies the entry.
  if (path.starts_with('[')) path.erase(0, path.find(']') + 1);
  if (path.starts_with('.')) path.erase(0, 1);
  return path.empty() ? position(value.offset) : position(value.offset) + ": " + path;
}

void DocumentBuilder::key(std::string_view text, std::size_t offset) {
  has_key_ = true;
  key_ = keep(text);
  key_offset_ = offset;
}

void DocumentBuilder::scalar(std::string_view text, std::size_t offset, Value::Type type) {
  Value value{.text = keep(text), .type = type};
  set_key_and_offset(value, offset);
  count_against_limits(value, open_.size(), offset);
  add(value);
}

void DocumentBuilder::quoted(std::string_view text, std::size_t offset) {
  scalar(text, offset);
  last().quoted = true;
}

void DocumentBuilder::open(Value::Type type, std::size_t offset) {
  Value value{.type = type};
  set_key_and_offset(value, offset);
  count_against_limits(value, open_.size(), offset);
  open_.push_back({value, unfinished_.size(), {}});
}

void DocumentBuilder::close() {
  const Open closing = std::move(open_.back());
  open_.pop_back();
  if (closing.value.is_map()) finish_map(closing);
  const auto children = std::span(unfinished_).subspan(closing.first_child);

  Value value = closing.value;
  value.first = keep(children);
  value.size = static_cast<std::uint32_t>(children.size());
  unfinished_.resize(closing.first_child);
  add(value);
}

void DocumentBuilder::repeat(const Value& value, std::size_t offset) {
  Value again = value;
  set_key_and_offset(again, offset);
  count_against_limits(again, open_.size(), offset);
  add(again);
}

void DocumentBuilder::refuse(std::size_t offset, std::string_view cause) { throw Refused{offset, std::string(cause)}; }

void DocumentBuilder::refuse_past_limit(std::size_t offset, std::string_view cause) {
  throw Refused{.offset = offset, .cause = std::string(cause), .past_limit = true};
}

void DocumentBuilder::check_values(std::size_t values, std::size_t offset) {
  if (values > limits::kValues)
    refuse_past_limit(offset, "more than the limit of 10,000,000 values, with aliases expanded");
}

void DocumentBuilder::check_depth(std::size_t depth, std::size_t offset) {
  if (depth > limits::kDepth) refuse_past_limit(offset, "nested deeper than the limit of 64");
}

const Value* DocumentBuilder::keep(std::span<const Value> children) {
  if (children.size() > kLongList) return document_.long_lists_.emplace_back(children.begin(), children.end()).data();
  Value* kept = std::pmr::polymorphic_allocator<Value>(document_.arena_.get()).allocate(children.size());
  std::uninitialized_copy(children.begin(), children.end(), kept);
  return kept;
}

void DocumentBuilder::note_duplicate(const Value& member) {
  if (document_.duplicates_.size() < kMostDuplicatesKept) return document_.duplicates_.push_back(member);
  ++document_.duplicates_not_kept_;
}

std::string_view DocumentBuilder::keep(std::string_view text) {
  if (text.empty()) return {};
  const std::string_view source = document_.source();
  if (std::less_equal()(source.begin(), text.begin()) && std::less_equal()(text.end(), source.end())) return text;
  auto* copy = static_cast<char*>(document_.arena_->allocate(text.size(), 1));
  std::memcpy(copy, text.data(), text.size());
  return {copy, text.size()};
}

void DocumentBuilder::set_key_and_offset(Value& value, std::size_t offset) {
  if (wants_key()) refuse(offset, "a key must be text");
  value.key = has_key_ ? key_ : std::string_view();
  value.offset = static_cast<std::uint32_t>(has_key_ ? key_offset_ : offset);
  has_key_ = false;
}

void DocumentBuilder::add(const Value& value) {
  std::vector<Value>& values = open_.empty() ? document_.roots_ : unfinished_;
  // Doubling its way to the limit would take three times the memory.
  if (values.size() == kLongList) values.reserve(std::min(limits::kValues, document_.source().size() / 2));
  values.push_back(value);
}

void DocumentBuilder::count_against_limits(const Value& value, std::size_t depth, std::size_t offset) {
  check_values(++values_, offset);
  bytes_ += value.key.size() + value.text.size();
  if (bytes_ > limits::kJsonOrCsvBytes)
    refuse_past_limit(offset, "more than the limit of 256 MiB of text, with aliases expanded");
  if (value.type >= Value::Type::List) check_depth(depth + 1, offset);
  for (const Value& child : value.children()) count_against_limits(child, depth + 1, offset);
}

void DocumentBuilder::merge_last() {
  const Value source = unfinished_.back();
  unfinished_.pop_back();
  // A second `<<` in one map is refused, because YAML readers disagree on which would win.
  if (!open_.back().merged.empty()) note_duplicate(source);
  for (const Value& map : source.is_list() ? source.children() : std::span(&source, 1)) {
    if (!map.is_map()) refuse(source.offset, "<< takes a map, or a list of maps");
    open_.back().merged.push_back(map);
  }
}

template <class IsNew>
void DocumentBuilder::drop_duplicates(std::size_t first_child, IsNew is_new) {
  std::size_t end = first_child;
  for (const Value& member : std::span(unfinished_).subspan(first_child)) {
    if (is_new(member.key, std::span(unfinished_).subspan(first_child, end - first_child))) {
      unfinished_[end++] = member;
    } else {
      note_duplicate(member);
    }
  }
  unfinished_.resize(end);
}

void DocumentBuilder::finish_map(const Open& map) {
  std::size_t most = unfinished_.size() - map.first_child;
  if (most <= kFewKeys && map.merged.empty()) {
    return drop_duplicates(map.first_child, [](std::string_view key, std::span<const Value> earlier) {
      return std::ranges::find(earlier, key, &Value::key) == earlier.end();
    });
  }
  if (!map.merged.empty()) most += map.merged.front().size;
  boost::unordered_flat_set<std::string_view, std::hash<std::string_view>> keys;
  keys.reserve(most);
  drop_duplicates(map.first_child,
                  [&](std::string_view key, std::span<const Value> /*earlier*/) { return keys.insert(key).second; });

  // An alias was counted once against the limits when it was added. A nested merge copies its members again.
  const auto is_merged = [](const Open& outer) { return outer.value.key == "<<"; };
  const bool copied_again = !map.merged.empty() && (is_merged(map) || std::ranges::any_of(open_, is_merged));
  for (const Value& other : map.merged) {
    if (copied_again) count_against_limits(other, 0, map.value.offset);
    for (const Value& member : other.children()) {
      if (keys.insert(member.key).second) unfinished_.push_back(member);
    }
  }
}

}  // namespace berth
