#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.h"
#include "net/http.h"

namespace berth::cli {

/// The servers that a client talks to, and its token for them.
struct Login {
  /// One or more addresses, separated by commas.
  std::string address;
  std::string token;
};

/// From the arguments, else the environment, else what `berth login` saved, else the local server's data directory.
[[nodiscard]] Result<Login> chosen_login(const Arguments& arguments);
/// Saves the login for later commands, and returns the path of its file.
Result<std::filesystem::path> save_login(const Login& login);

/// The servers, each trusted by the token's fingerprint. Refuses one that the token would reach unencrypted.
[[nodiscard]] Result<std::vector<net::Address>> servers_of(const Login& login);

}  // namespace berth::cli
