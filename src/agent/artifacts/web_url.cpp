#include "agent/artifacts/web_url.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>

#include "formats/base64.h"
#include "model/text.h"

namespace berth::agent {
namespace {

std::string sendable_target(std::string_view text) {
  std::string target = text.starts_with('/') ? "" : "/";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    target += byte > ' ' && byte < 0x7f ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return target;
}

bool is_header_name(std::string_view name) {
  return !name.empty() && name.size() <= 256 && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("!#$%&'*+-.^_`|~").find(static_cast<char>(letter)) != std::string_view::npos;
  });
}

}  // namespace

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escape = text.size() >= 3 && text[0] == '%' &&
                        std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    decoded += escape ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escape ? 3 : 1);
  }
  return decoded;
}

Result<WebUrl> WebUrl::parse(std::string_view text) {
  text = text.substr(0, text.find('#'));
  const std::string scheme = lower(text.substr(0, text.find("://") + 3));
  if (scheme != "http://" && scheme != "https://") return invalid("its URL does not start with http:// or https://");
  text.remove_prefix(scheme.size());
  std::string_view authority = text.substr(0, text.find_first_of("/?"));

  WebUrl url{.target = sendable_target(text.substr(authority.size()))};
  if (const std::size_t at = authority.rfind('@'); at != std::string_view::npos) {
    const std::string_view login = authority.substr(0, at);
    url.authorization =
        "Basic " + to_base64(percent_decoded(login) + (login.find(':') == std::string_view::npos ? ":" : ""));
    authority.remove_prefix(at + 1);
  }
  const auto address = net::Address::parse(scheme + lower(authority), scheme == "https://" ? 443 : 80);
  if (!address || authority.starts_with(':') || has_control_character(address->host))
    return invalid("its URL has no valid host and port");
  url.address = *address;
  return url;
}

Result<WebUrl> WebUrl::redirected(std::string_view location) const {
  const std::size_t mark = location.find_first_of(":/?#");
  const std::string path = target.substr(0, target.find('?'));
  std::string whole(location);
  if (location.starts_with("//")) {
    whole.insert(0, address.tls ? "https:" : "http:");
  } else if (location.starts_with('/')) {
    whole.insert(0, origin());
  } else if (mark == std::string_view::npos || location[mark] != ':') {
    const std::string_view relative = location.substr(0, location.find_first_of("?#"));
    const std::filesystem::path joined = std::filesystem::path(path).parent_path() / relative;
    whole.replace(0, relative.size(), origin() + (relative.empty() ? path : joined.lexically_normal().native()));
  }
  Result<WebUrl> next = parse(whole);
  if (!next) return invalid("it redirects to what is not an http or https URL");
  if (address.tls && !next->address.tls) return invalid("it redirects from https to http");
  return next;
}

bool WebUrl::shares_headers_with(const WebUrl& next) const {
  const bool upgrade = address.port == 80 && next.address.port == 443 && next.address.tls;
  return address.host == next.address.host && (address.port == next.address.port || upgrade);
}

std::string WebUrl::host() const {
  const std::string authority = address.authority();
  return address.port == (address.tls ? 443 : 80) ? authority.substr(0, authority.rfind(':')) : authority;
}

std::string WebUrl::file_name() const {
  const std::string path = target.substr(0, target.find('?'));
  const std::string name = percent_decoded(path.substr(path.rfind('/') + 1));
  return name == "." || name == ".." || name.find('/') != std::string::npos || has_control_character(name) ? "" : name;
}

Result<net::Headers> WebUrl::headers_with(const net::Headers& given) const {
  net::Headers headers;
  for (const auto& [name, value] : given) {
    if (!is_header_name(name)) return invalid("the name of one of its headers is not valid");
    if (has_control_character(value)) return invalid("its header {} has a control character", quote(name));
    headers[lower(name)] = value;
  }
  if (!authorization.empty()) headers.emplace("authorization", authorization);
  return headers;
}

}  // namespace berth::agent
