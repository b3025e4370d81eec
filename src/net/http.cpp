#include "net/http.h"

#include <arpa/inet.h>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace berth::net {
namespace {

namespace urls = boost::urls;

constexpr std::string_view kScheme = "http://";

std::string encoded(std::string_view text) { return urls::encode(text, urls::unreserved_chars); }

tl::unexpected<std::string> not_an_address(std::string_view text, std::string_view advice) {
  return tl::unexpected('"' + std::string(text) + "\" is not an address; " + std::string(advice));
}

}  // namespace

Outcome<Address> Address::parse(std::string_view text, std::uint16_t default_port) {
  std::string_view rest = text;
  if (rest.starts_with(kScheme)) rest.remove_prefix(kScheme.size());
  if (rest.find("://") != std::string_view::npos) return not_an_address(text, "only http:// is spoken");
  if (rest.ends_with('/')) rest.remove_suffix(1);

  const auto parsed = urls::parse_authority(rest);
  if (rest.empty() || !parsed || parsed->has_userinfo()) return not_an_address(text, "write it as host:port");
  // The library gives 0 for a port that is out of range.
  if (parsed->has_port() && std::string(parsed->port()) != std::to_string(parsed->port_number())) {
    return not_an_address(text, "a port is a number up to 65535");
  }
  const std::string name = parsed->host_address();
  return Address{name.empty() ? "0.0.0.0" : name, parsed->has_port() ? parsed->port_number() : default_port};
}

bool Address::is_loopback() const {
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  if (in6_addr v6{}; inet_pton(AF_INET6, host.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return host == "localhost";
}

std::string Address::authority() const {
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' + std::to_string(port);
}

std::string Address::url() const { return std::string(kScheme) + authority(); }

std::string target_of(const Request& request) {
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
