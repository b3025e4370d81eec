#include "formats/keys/node_values.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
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

Result<std::string> parse_ip_address(std::string_view text) {
  const int family = text.find(':') == std::string_view::npos ? AF_INET : AF_INET6;
  in6_addr address{};
  std::array<char, INET6_ADDRSTRLEN> spelled{};
  if (has_control_character(text) || inet_pton(family, std::string(text).c_str(), &address) != 1)
    return invalid("{} is not an IP address; write it like 10.0.0.5", quote(text));
  return inet_ntop(family, &address, spelled.data(), spelled.size());
}

}  // namespace berth
