#include "store/etcd/settings.h"

#include "model/text.h"

namespace berth::etcd {

Result<Settings> Settings::parse(std::string_view url, const net::Trust& trust) {
  constexpr std::uint16_t kEtcdPort = 2379;
  const auto wrong = invalid("{} is not a store; write it like etcd://10.0.0.1:2379,10.0.0.2:2379", quote(url));
  if (!url.starts_with("etcd://") && !url.starts_with("etcds://")) return wrong;
  const std::string_view rest = url.substr(url.find("://") + 3);
  const std::size_t slash = std::min(rest.find('/'), rest.size());
  if (rest.find("://") != std::string_view::npos) return wrong;

  Settings settings;
  for (const std::string& text : split(rest.substr(0, slash), ',')) {
    auto member = net::Address::parse(text, kEtcdPort);
    if (!member) return invalid("{}", member.error());
    member->tls = url.starts_with("etcds") || !trust.authority_file.empty() || !trust.certificate_file.empty();
    member->trust = trust;
    settings.members.push_back(std::move(*member));
  }
  if (settings.members.empty()) return wrong;
  if (const auto path = split(rest.substr(slash), '/'); !path.empty()) settings.prefix = '/' + join(path, "/") + '/';
  return settings;
}

}  // namespace berth::etcd
