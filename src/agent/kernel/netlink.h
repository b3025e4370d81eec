#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

// Reads and changes the kernel's tables over netlink. Unlike /sys, it always shows this process's network namespace.
namespace berth::agent::netlink {

/// Calls `each` with the body of every message of the answer. If the kernel refuses, it is never called.
void dump(int protocol, std::uint16_t type, std::string_view request,
          const std::function<void(std::string_view)>& each);

/// Asks for a change, and returns whether the kernel made it.
bool change(int protocol, std::uint16_t type, std::string_view request);

/// Calls `each` with the type and the body of every message in a datagram.
void for_each_message(std::string_view datagram,
                      const std::function<void(std::uint16_t type, std::string_view body)>& each);

/// An attribute as it stands in a request.
[[nodiscard]] std::string make_attribute(std::uint16_t type, std::string_view value);
/// Finds the value of an attribute in a sequence of attributes.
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

/// The bytes that follow the first `count` and their alignment padding.
[[nodiscard]] std::string_view after(std::string_view bytes, std::size_t count);

}  // namespace berth::agent::netlink
