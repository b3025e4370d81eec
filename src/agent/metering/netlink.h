#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string_view>

// Asks the kernel for its tables. They are those of this process's network namespace, which is not true of /sys.
namespace berth::agent::netlink {

/// Calls `each` with the body of every message of the answer. Where the kernel refuses, there are none.
void dump(int protocol, std::uint16_t type, std::string_view request,
          const std::function<void(std::string_view)>& each);

/// The value of one of a run of attributes.
[[nodiscard]] std::optional<std::string_view> attribute(std::string_view attributes, std::uint16_t type);

template <class Struct>
[[nodiscard]] std::string_view bytes_of(const Struct& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Members that an older kernel does not send are zero.
template <class Struct>
[[nodiscard]] Struct read(std::string_view bytes) {
  Struct value{};
  if (!bytes.empty()) std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

/// What follows so many bytes and their padding.
[[nodiscard]] std::string_view after(std::string_view bytes, std::size_t count);

}  // namespace berth::agent::netlink
