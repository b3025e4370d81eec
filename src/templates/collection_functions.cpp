// Functions that search, group and build lists and maps.

#include <algorithm>

#include "templates/functions.h"
#include "templates/print.h"

namespace berth::templates {
namespace {

/// Whether a list has the element, or a string has the part.
bool is_within(const Call& call, const Value& whole, const Value& part) {
  call.allowance.take_reading(whole.text() ? std::string_view(*whole.text()) : "");
  if (whole.text() && part.text()) return find_text(*whole.text(), *part.text()) != std::string_view::npos;
  return whole.list() && std::ranges::any_of(*whole.list(), [&](const Value& element) {
           call.allowance.take_reading(element.text() ? std::string_view(*element.text()) : "");
           if (element.integer() && part.integer()) return *element.integer() == *part.integer();
           if (element.real() && part.real()) return *element.real() == *part.real();
           return element.text() && part.text() && *element.text() == *part.text();
         });
}

/// Whether some element of the first argument is, or is not, within the second.
bool some_element(const Call& call, bool within) {
  return std::ranges::any_of(call.list(0), [&](const Value& each) { return is_within(call, call[1], each) == within; });
}

const Value& field_of(const Call& call, const Value& record, std::string_view name) {
  call.allowance.take_steps(1);
  if (const Object* object = record.object(); object && object->kind == Object::Kind::Record)
    if (const auto found = object->entries.find(name); found != object->entries.end()) return found->second;
  call.fail(fmt::format("expected a list of records with the field {}", name));
}

Value by_tag(const Call& call) {
  std::map<std::string_view, List> groups;
  for (const Value& service : call.list(0))
    for (const Value& tag : *field_of(call, service, "Tags").list())
      append(call.allowance, groups[*tag.text()], service);
  Object result{.absent = Value(List())};
  for (auto& [tag, group] : groups) put(call.allowance, result.entries, tag, Value(std::move(group)));
  return Value(std::move(result));
}

Value by_host(const Call& call) {
  std::map<std::string_view, List> groups;
  for (const Value& route : call.list(0)) {
    const Value host = field_of(call, route, "Host");
    append(call.allowance, groups[*host.text()], route);
  }
  Object result{.absent = Value(List())};
  for (auto& [host, group] : groups) put(call.allowance, result.entries, host, Value(std::move(group)));
  return Value(std::move(result));
}

Value by_key(const Call& call) {
  std::map<std::string_view, Object> groups;
  for (const Value& pair : call.list(0)) {
    const std::string_view key = *field_of(call, pair, "Key").text();
    call.allowance.take_reading(key);
    const std::size_t slash = key.find('/');
    if (slash == std::string_view::npos) continue;
    const std::string_view rest = key.substr(slash + 1);
    put(call.allowance, groups[key.substr(0, slash)].entries, rest,
        make_record(call.allowance, {{"Path", field_of(call, pair, "Path")},
                                     {"Key", make_text(call.allowance, rest)},
                                     {"Value", field_of(call, pair, "Value")}}));
  }
  Object result{.absent = Value(Object())};
  for (auto& [top, group] : groups) put(call.allowance, result.entries, top, Value(std::move(group)));
  return Value(std::move(result));
}

using Paths = std::vector<std::pair<std::string_view, Value>>;

/// Turns keys such as a/b into maps within maps.
Value nest_paths(const Call& call, const Paths& paths, std::size_t depth = 0) {
  if (depth == kMostDepth) too_deep();
  Object result;
  std::map<std::string_view, Paths> folders;
  for (const auto& [path, value] : paths) {
    call.allowance.take_reading(path);
    const std::size_t slash = path.find('/');
    if (slash != std::string_view::npos)
      folders[path.substr(0, slash)].emplace_back(path.substr(slash + 1), value);
    else if (!path.empty())
      put(call.allowance, result.entries, path, value);
  }
  for (const auto& [name, inner] : folders) {
    if (result.entries.contains(name)) call.fail("a key has both a value and keys below it");
    put(call.allowance, result.entries, name, nest_paths(call, inner, depth + 1));
  }
  return Value(std::move(result));
}

Value explode_pairs(const Call& call) {
  Paths paths;
  for (const Value& pair : call.list(0))
    paths.emplace_back(*field_of(call, pair, "Key").text(), field_of(call, pair, "Value"));
  return nest_paths(call, paths);
}

Value make_list(const Call& call) {
  call.allowance.take_bytes(call.size(), sizeof(Value));
  return Value(call.arguments);
}

Value make_dictionary(const Call& call) {
  Object result;
  for (std::size_t i = 0; i < call.size(); i += 2)
    put(call.allowance, result.entries, printed(call.allowance, call[i]),
        i + 1 < call.size() ? call[i + 1] : Value(std::string()));
  return Value(std::move(result));
}

Value append_element(const Call& call) {
  List longer;
  for (const Value& element : call.list(0)) append(call.allowance, longer, element);
  append(call.allowance, longer, call[1]);
  return Value(std::move(longer));
}

Value map_keys(const Call& call) {
  List keys;
  for (const auto& entry : call.map(0)) append(call.allowance, keys, make_text(call.allowance, entry.first));
  return Value(std::move(keys));
}

Value first_true(const Call& call) {
  const auto found = std::ranges::find_if(call.arguments, &Value::is_true);
  return found == call.arguments.end() ? Value() : *found;
}

Value execute_template(const Call& call) {
  const Value text(call.runtime.execute(call.text(0), call.size() > 1 ? call[1] : Value()));
  return text.secret_if(call.runtime.has_seen_secret);
}

}  // namespace

std::vector<Function> collection_functions() {
  return {
      {"in", 2, 2, [](const Call& c) { return Value(is_within(c, c[0], c[1])); }},
      {"contains", 2, 2, [](const Call& c) { return Value(is_within(c, c[1], c[0])); }},
      {"containsAll", 2, 2, [](const Call& c) { return Value(!some_element(c, false)); }},
      {"containsAny", 2, 2, [](const Call& c) { return Value(some_element(c, true)); }},
      {"containsNone", 2, 2, [](const Call& c) { return Value(!some_element(c, true)); }},
      {"containsNotAll", 2, 2, [](const Call& c) { return Value(some_element(c, false)); }},
      {"byTag", 1, 1, by_tag},
      {"byHost", 1, 1, by_host},
      {"byKey", 1, 1, by_key},
      {"explode", 1, 1, explode_pairs},
      {"explodeMap", 1, 1, [](const Call& c) { return nest_paths(c, Paths(c.map(0).begin(), c.map(0).end())); }},
      {"executeTemplate", 1, 2, execute_template},
      {"scratch", 0, 0, [](const Call&) { return Value(Object{.kind = Object::Kind::Scratch}); }},
      {"sprig_list", 0, kAnyNumber, make_list},
      {"sprig_dict", 0, kAnyNumber, make_dictionary},
      {"sprig_append", 2, 2, append_element},
      {"sprig_first", 1, 1, [](const Call& c) { return c.list(0).empty() ? Value() : c.list(0).front(); }},
      {"sprig_last", 1, 1, [](const Call& c) { return c.list(0).empty() ? Value() : c.list(0).back(); }},
      {"sprig_has", 2, 2, [](const Call& c) { return Value(c[1].list() && is_within(c, c[1], c[0])); }},
      {"sprig_keys", 1, 1, map_keys},
      {"sprig_hasKey", 2, 2, [](const Call& c) { return Value(c.map(0).contains(c.text(1))); }},
      {"sprig_default", 1, 2, [](const Call& c) { return c.arguments.back().is_true() ? c.arguments.back() : c[0]; }},
      {"sprig_empty", 1, 1, [](const Call& c) { return Value(!c[0].is_true()); }},
      {"sprig_coalesce", 0, kAnyNumber, first_true},
      {"sprig_ternary", 3, 3, [](const Call& c) { return c[c[2].is_true() ? 0 : 1]; }},
  };
}

}  // namespace berth::templates
