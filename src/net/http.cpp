#include "net/http.h"

#include <arpa/inet.h>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace berth::net {
namespace {

namespace urls = boost::urls;

constexpr std::string_view kPlain = "http://";
constexpr std::string_view kSecure = "https://";

std::string encoded(std::string_view text) { return urls::encode(text, urls::unreserved_chars); }

tl::unexpected<std::string> not_an_address(std::string_view text, std::string_view advice) {
  return tl::unexpected('"' + std::string(text) + "\" is not an address; " + std::string(advice));
}

}  // namespace

Outcome<Address> Address::parse(std::string_view text, std::uint16_t default_port) {
  std::string_view rest = text;
  const bool plain = text.starts_with(kPlain);
  const bool secure = text.starts_with(kSecure);
  if (plain || secure) rest.remove_prefix((plain ? kPlain : kSecure).size());
  if (rest.find("://") != std::string_view::npos) return not_an_address(text, "only http:// and https:// are spoken");
  if (rest.ends_with('/')) rest.remove_suffix(1);

  const auto parsed = urls::parse_authority(rest);
  if (rest.empty() || !parsed || parsed->has_userinfo()) return not_an_address(text, "write it as host:port");
  // The library gives 0 for a port that is out of range.
  if (parsed->has_port() && std::string(parsed->port()) != std::to_string(parsed->port_number())) {
    return not_an_address(text, "a port is a number up to 65535");
  }
  const std::string name = parsed->host_address();
  Address address{name.empty() ? "0.0.0.0" : name, parsed->has_port() ? parsed->port_number() : default_port};
  address.tls = secure || (!plain && !address.is_loopback());
  return address;
}

bool Address::is_loopback() const {
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  if (in6_addr v6{}; inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host == "localhost";
}

std::string Address::authority() const {
  if (!socket.empty()) return "localhost";
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' + std::to_string(port);
}

std::string Address::url() const {
  return socket.empty() ? std::string(tls ? kSecure : kPlain) + authority() : "unix://" + socket;
}

std::string target_of(const Request& request) {
  if (!request.literal_target.empty()) return request.literal_target;
  std::string target = request.path.empty() ? "/" : "";
  for (const std::string& segment : request.path) target += '/' + encoded(segment);
  char separator = '?';
  for (const auto& [key, value] : request.query) {
    target += separator + encoded(key) + '=' + encoded(value);
    separator = '&';
  }
  return target;
}

Outcome<Request> request_for(std::string_view target) {
  const auto parsed = urls::parse_origin_form(target);
  if (!parsed) return tl::unexpected<std::string>("the path is not a valid URL path");
  Request request;
  for (const std::string& segment : parsed->segments()) request.path.push_back(segment);
  for (const urls::param& param : parsed->params()) request.query[param.key] = param.value;
  return request;
}

}  // namespace berth::net
