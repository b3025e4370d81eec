#include "server/api/json_writer.h"

#include <utility>

namespace berth {
namespace {

/// The entries of a list or an object, between their brackets.
struct EntriesWriter {
  char opening;
  char closing;
  std::size_t count;
  std::function<JsonWriter(std::size_t)> entry;
  JsonWriter current;
  std::size_t next = 0;
  bool has_entries = false;

  bool operator()(std::string& out) {
    if (!current) {
      if (next == 0) out += opening;
      if (next == count) {
        out += closing;
        return false;
      }
      current = entry(next++);
      if (!current) return true;
      if (std::exchange(has_entries, true)) out += ',';
    }
    if (!current(out)) current = nullptr;
    return true;
  }
};

}  // namespace

JsonWriter json_value(const Json& value) {
  return [text = dump(value)](std::string& out) {
    out += text;
    return false;
  };
}

JsonWriter json_list(std::size_t count, std::function<Json(std::size_t)> item) {
  return json_nested_list(count, [item = std::move(item)](std::size_t i) {
    const Json value = item(i);
    return value.is_null() ? JsonWriter() : json_value(value);
  });
}

JsonWriter json_nested_list(std::size_t count, std::function<JsonWriter(std::size_t)> item) {
  return EntriesWriter{'[', ']', count, std::move(item)};
}

JsonWriter json_object(std::vector<JsonMember> members) {
  const std::size_t count = members.size();
  auto entry = [members = std::move(members)](std::size_t i) mutable -> JsonWriter {
    return [label = dump(members[i].name) + ':', value = std::move(members[i].value)](std::string& out) mutable {
      out += std::exchange(label, {});
      return value(out);
    };
  };
  return EntriesWriter{'{', '}', count, std::move(entry)};
}

JsonWriter in_one_piece(JsonWriter writer) {
  return [writer = std::move(writer)](std::string& out) {
    while (writer(out)) {
    }
    return false;
  };
}

}  // namespace berth
