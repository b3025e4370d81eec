#include "net/listeners.h"

#include <arpa/inet.h>

#include <array>
#include <charconv>
#include <fstream>
#include <sstream>
#include <string_view>

namespace berth::net {
namespace {

std::uint32_t hexadecimal(std::string_view digits) {
  std::uint32_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return value;
}

/// The kernel prints an address as one or four words of 32 bits, each in the machine's own byte order.
std::string spell_listed_address(std::string_view digits) {
  constexpr std::size_t kDigitsInAWord = 8;
  std::array<std::uint32_t, 4> words{};
  for (std::size_t i = 0; i < words.size() && i * kDigitsInAWord < digits.size(); ++i)
    words[i] = hexadecimal(digits.substr(i * kDigitsInAWord, kDigitsInAWord));
  const bool v6 = digits.size() > kDigitsInAWord;
  const bool mapped = v6 && words[0] == 0 && words[1] == 0 && words[2] == htonl(0xffff);
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(v6 && !mapped ? AF_INET6 : AF_INET, &words[mapped ? 3 : 0], text.data(), text.size());
  return text.data();
}

}  // namespace

std::optional<std::vector<std::string>> listeners_on(int port, const std::string& process) {
  constexpr std::string_view kListenState = "0A";
  std::optional<std::vector<std::string>> addresses;
  for (const char* table : {"/net/tcp", "/net/tcp6"}) {
    std::ifstream file(process + table);
    std::string line;
    if (std::getline(file, line) && !addresses) addresses.emplace();
    while (std::getline(file, line)) {
      std::string slot, local, remote, state;
      std::istringstream(line) >> slot >> local >> remote >> state;
      if (state != kListenState) break;  // Those that listen come first.
      const std::size_t colon = local.find(':');
      if (static_cast<int>(hexadecimal(local.substr(colon + 1))) == port)
        addresses->push_back(spell_listed_address(local.substr(0, colon)));
    }
  }
  return addresses;
}

}  // namespace berth::net
