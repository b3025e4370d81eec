#include "agent/kernel/netlink.h"

#include <linux/netlink.h>
#include <sys/socket.h>

#include <array>

#include "os/descriptor.h"

namespace berth::agent::netlink {

void dump(int protocol, std::uint16_t type, std::string_view request,
          const std::function<void(std::string_view)>& each) {
  // The kernel has each part ready before it is asked for, so there is never a reason to wait.
  const Descriptor kernel(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, protocol));
  const nlmsghdr question{.nlmsg_len = static_cast<std::uint32_t>(sizeof(nlmsghdr) + request.size()),
                          .nlmsg_type = type,
                          .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP};
  if (!kernel || !write_all(kernel, std::string(bytes_of(question)).append(request))) return;
  std::array<char, 32 << 10> block;
  for (ssize_t count = 0; (count = recv(kernel.get(), block.data(), block.size(), 0)) > 0;) {
    for (std::string_view rest(block.data(), count); !rest.empty();) {
      const auto header = read<nlmsghdr>(rest);
      if (header.nlmsg_len < sizeof header || header.nlmsg_type == NLMSG_DONE || header.nlmsg_type == NLMSG_ERROR)
        return;
      each(after(rest.substr(0, header.nlmsg_len), sizeof header));
      rest = after(rest, header.nlmsg_len);
    }
  }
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
