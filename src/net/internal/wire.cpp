#include "net/internal/wire.h"

#include <algorithm>
#include <cctype>

namespace berth::net {
namespace {

std::string with_fields(std::string text, const http::fields& fields) {
  for (const auto& field : fields) text.append(field.name_string()).append(": ").append(field.value()).append("\r\n");
  text.append("\r\n");
  return text;
}

std::string version_of(unsigned version) { return version == 10 ? "HTTP/1.0" : "HTTP/1.1"; }

}  // namespace

Headers headers_of(const http::fields& fields) {
  Headers headers;
  for (const auto& field : fields) {
    std::string name(field.name_string());
    std::ranges::transform(name, name.begin(),
                           [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    std::string& value = headers[name];
    value += (value.empty() ? "" : ", ") + std::string(field.value());
  }
  return headers;
}

void set_headers(http::fields& fields, const Headers& headers) {
  constexpr std::size_t kLongestValue = 60'000;
  for (const auto& [name, value] : headers) {
    fields.set(name, value.substr(0, std::min(value.find_first_of("\r\n"), kLongestValue)));
  }
}

std::string text_of(const WireRequest& head) {
  return with_fields(
      std::string(head.method_string()) + ' ' + std::string(head.target()) + ' ' + version_of(head.version()) + "\r\n",
      head);
}

std::string text_of(const WireResponse& head) {
  return with_fields(
      version_of(head.version()) + ' ' + std::to_string(head.result_int()) + ' ' + std::string(head.reason()) + "\r\n",
      head);
}

std::string explain_no_answer(Failure failure, bool may_want_tls) {
  const bool hung_up =
      failure == http::error::end_of_stream || failure == asio::error::eof || failure == asio::error::connection_reset;
  const bool garbled = failure == http::error::bad_version || failure == http::error::partial_message;
  if (!hung_up && !garbled) return failure.message();
  return std::string(hung_up ? "it hung up without answering" : "its answer is not HTTP") +
         (may_want_tls ? "; if it expects TLS, use https://" : "");
}

}  // namespace berth::net
