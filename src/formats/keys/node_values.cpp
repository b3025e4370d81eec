#include "formats/keys/node_values.h"

#include <algorithm>
#include <cctype>

#include "formats/document/reader.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kLongestLabel = 4096;

}  // namespace

Result<> set_label(Machine& machine, std::string_view key, std::string_view value) {
  const auto name = check_name(key);
  if (!name) return invalid("a label's name {}", name.error().message);
  if (key == "node" && value != machine.name) return invalid("the label \"node\" is always the node's name");
  if (value.size() > kLongestLabel)
    return invalid("a label's value is longer than the limit of {} bytes", kLongestLabel);
  if (key != "node") machine.set_label(*name, std::string(value));
  return {};
}

Result<std::string> parse_host(std::string_view text) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || c == ':';
  };
  if (std::ranges::all_of(text, allowed) && std::ranges::count(text, ':') != 1) return check_name(text);
  return invalid("{} is not a host name or an IP address; write it without a port", quote(text));
}

}  // namespace berth
