#include "agent/kernel/netlink.h"

#include <linux/netlink.h>
#include <sys/socket.h>

#include <array>

#include "os/descriptor.h"

namespace berth::agent::netlink {

namespace {

/// Returns the socket on which the answer is. The kernel has each part of that ready before it is asked for, so there
/// is never a reason to wait.
Descriptor ask(int protocol, std::uint16_t type, int flags, std::string_view request) {
  Descriptor kernel(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, protocol));
  const nlmsghdr question{.nlmsg_len = static_cast<std::uint32_t>(sizeof(nlmsghdr) + request.size()),
                          .nlmsg_type = type,
                          .nlmsg_flags = static_cast<std::uint16_t>(NLM_F_REQUEST | flags)};
  return kernel && write_all(kernel, std::string(bytes_of(question)).append(request)) ? std::move(kernel)
                                                                                      : Descriptor();
}

void read_answer(const Descriptor& kernel, const std::function<void(std::uint16_t, std::string_view)>& each) {
  std::array<char, 32 << 10> block;
  for (ssize_t count = 0; (count = recv(kernel.get(), block.data(), block.size(), 0)) > 0;)
    for_each_message({block.data(), static_cast<std::size_t>(count)}, each);
}

}  // namespace

void dump(int protocol, std::uint16_t type, std::string_view request,
          const std::function<void(std::string_view)>& each) {
  read_answer(ask(protocol, type, NLM_F_DUMP, request), [&](std::uint16_t kind, std::string_view body) {
    if (kind != NLMSG_DONE && kind != NLMSG_ERROR) each(body);
  });
}

bool change(int protocol, std::uint16_t type, std::string_view request) {
  bool made = false;
  read_answer(ask(protocol, type, NLM_F_ACK, request), [&](std::uint16_t kind, std::string_view body) {
    if (kind == NLMSG_ERROR) made = read<nlmsgerr>(body).error == 0;
  });
  return made;
}

void for_each_message(std::string_view datagram, const std::function<void(std::uint16_t, std::string_view)>& each) {
  for (auto header = read<nlmsghdr>(datagram); header.nlmsg_len >= sizeof header; header = read<nlmsghdr>(datagram)) {
    each(header.nlmsg_type, after(datagram.substr(0, header.nlmsg_len), sizeof header));
    datagram = after(datagram, header.nlmsg_len);
  }
}

std::string make_attribute(std::uint16_t type, std::string_view value) {
  std::string bytes(bytes_of(nlattr{static_cast<std::uint16_t>(sizeof(nlattr) + value.size()), type}));
  bytes.append(value).resize(NLMSG_ALIGN(sizeof(nlattr) + value.size()));
  return bytes;
}

std::optional<std::string_view> attribute(std::string_view attributes, std::uint16_t type) {
  while (true) {
    const auto header = read<nlattr>(attributes);
    if (header.nla_len < sizeof header) return std::nullopt;
    if ((header.nla_type & NLA_TYPE_MASK) == type) return after(attributes.substr(0, header.nla_len), sizeof header);
    attributes = after(attributes, header.nla_len);
  }
}

std::string_view after(std::string_view bytes, std::size_t count) {
  return bytes.substr(std::min<std::size_t>(NLMSG_ALIGN(count), bytes.size()));
}

}  // namespace berth::agent::netlink
