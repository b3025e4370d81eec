#include "cli/client/login.h"

#include "cli/environment.h"
#include "model/text.h"
#include "model/token.h"
#include "os/whole_file.h"
#include "server/setup/data_directory.h"

namespace berth::cli {
namespace {

/// The first line of a saved login. The address and the token follow.
constexpr std::string_view kLoginFormat = "berth login 1";

std::filesystem::path login_file() {
  std::filesystem::path base = environment("XDG_CONFIG_HOME");
  if (base.empty()) base = environment("HOME") + "/.config";
  return base / "berth" / "login";
}

Result<Login> saved_login() {
  const auto text = read_file(login_file());
  if (!text) return Login();
  const std::vector<std::string> lines = split(*text, '\n');
  if (lines.size() == 3 && lines[0] == kLoginFormat) return Login{lines[1], lines[2]};
  return invalid("{}: not a saved login; delete it, or run `berth login` again", printable(login_file().string()));
}

/// The data directory of the local server. It is the user's own, unless no server runs on that and the systemd unit's
/// is readable.
std::filesystem::path local_directory() {
  const std::filesystem::path unit = "/var/lib/berth/server";
  const std::filesystem::path own = default_directory("server");
  return read_file(unit / "address") && !DataDirectory::is_taken(own) ? unit : own;
}

std::string local_file(const char* name) { return std::string(trim(read_file(local_directory() / name).value_or(""))); }

/// Whether the address names one of the servers that the login was saved for.
bool is_saved_for(const Login& saved, const std::string& address) {
  const auto first = servers_of({address, saved.token});
  const auto second = servers_of(saved);
  return first && second &&
         std::ranges::find_first_of(*first, *second, {}, &net::Address::url, &net::Address::url) != first->end();
}

}  // namespace

Result<Login> chosen_login(const Arguments& arguments) {
  Login login{arguments.get("--addr", environment("BERTH_ADDR")),
              std::string(trim(arguments.get("--token", environment("BERTH_TOKEN"))))};
  if (!login.address.empty() && !login.token.empty()) return login;
  const auto saved = saved_login();
  if (!saved) return propagate(saved);
  if (login.address.empty()) login.address = saved->address;
  if (login.address.empty()) login.address = local_file("address");
  if (login.address.empty()) login.address = "127.0.0.1";
  // A saved token goes only to the server that it was saved for.
  if (login.token.empty()) login.token = is_saved_for(*saved, login.address) ? saved->token : local_file("admin.token");
  return login;
}

Result<std::filesystem::path> save_login(const Login& login) {
  std::error_code ignored;
  std::filesystem::create_directories(login_file().parent_path(), ignored);
  return replace_file(login_file(), fmt::format("{}\n{}\n{}\n", kLoginFormat, login.address, login.token))
      .map(login_file);
}

Result<std::vector<net::Address>> servers_of(const Login& login) {
  if (printable(login.token) != login.token) return invalid("the token holds a control character");
  std::vector<net::Address> servers;
  for (const std::string& text : split(login.address, ',')) {
    auto address = net::Address::parse(text, kDefaultPort);
    if (!address) return invalid("{}", address.error());
    if (!address->tls && !address->is_loopback()) {
      return invalid("{} is not a loopback address, and the token would reach it without TLS; use https://{}",
                     address->url(), address->authority());
    }
    if (address->tls && !has_shape_of_token(login.token)) {
      return invalid("{}; give the whole text of a token, such as that in the server's admin.token or join.token",
                     login.token.empty() ? "there is no token" : "the token is not one, or was cut short");
    }
    address->trust.fingerprint = fingerprint_in(login.token);
    servers.push_back(std::move(*address));
  }
  if (servers.empty()) return invalid("give the server's address");
  return servers;
}

}  // namespace berth::cli
