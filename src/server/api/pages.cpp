#include "server/api/pages.h"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "formats/base64.h"
#include "server/api/responses.h"
#include "server/assets.h"
#include "server/auth/crypto.h"

namespace berth {
namespace {

constexpr std::string_view kNoDashboard = "this build has no dashboard; install Node.js and npm, and build again";
/// Trusted types make the browser itself refuse any text that would become markup.
constexpr std::string_view kNothingElse =
    "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'";

std::string page(std::string_view head, std::string_view body) {
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n{}\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>Berth</title>\n"
      "<link rel=\"icon\" href=\"data:,\">\n</head>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n"
      "<div id=\"app\"></div>\n{}\n</body>\n</html>\n",
      head, body);
}

std::string allowed_by_hash(std::string_view text) {
  return fmt::format("'sha256-{}'", to_base64(boost::algorithm::unhex(sha256(text))));
}

net::Response static_file(std::string_view type, std::string body) {
  if (assets::script().empty()) return error_response({ErrorCode::NotFound, std::string(kNoDashboard)});
  return {200,
          {{"content-type", fmt::format("{}; charset=utf-8", type)},
           {"content-security-policy",
            fmt::format("{}; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'",
                        kNothingElse)},
           {"x-content-type-options", "nosniff"},
           {"referrer-policy", "no-referrer"},
           {"cache-control", "no-cache"}},
          std::move(body)};
}

}  // namespace

std::optional<net::Response> dashboard_file(const net::Request& request) {
  if (request.method != "GET" || request.path.size() > 1) return std::nullopt;
  const std::string name = request.path.empty() ? "" : request.path.front();
  if (name == "app.js") return static_file("text/javascript", std::string(assets::script()));
  if (name == "app.css") return static_file("text/css", std::string(assets::style()));
  if (!name.empty()) return std::nullopt;
  return static_file("text/html",
                     page(R"(<link rel="stylesheet" href="app.css">)", R"(<script src="app.js"></script>)"));
}

Result<std::string> report_page(const Json& report) {
  if (assets::script().empty()) return fail(ErrorCode::Unavailable, "{}", kNoDashboard);
  // `<` is escaped so that no string in the data can close the script element. JSON has it only within strings.
  const std::string data = boost::algorithm::replace_all_copy(dump(report), "<", "\\u003c");
  return page(
      fmt::format("<meta http-equiv=\"Content-Security-Policy\" content=\"{}; script-src {}; style-src "
                  "{}\">\n<style>{}</style>",
                  kNothingElse, allowed_by_hash(assets::script()), allowed_by_hash(assets::style()), assets::style()),
      fmt::format("<script id=\"report\" type=\"application/json\">{}</script>\n<script>{}</script>", data,
                  assets::script()));
}

}  // namespace berth
