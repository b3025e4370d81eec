#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "model/result.h"
#include "net/loop.h"
#include "os/descriptor.h"
#include "os/directories.h"

namespace berth::agent {

/// One run of `docker-credential-NAME get`, a program that knows the login for a registry. Destroying it kills that.
class CredentialHelper final : public net::Pending {
 public:
  /// Gets what the program printed, or why it failed. It is called from the loop, and may destroy the helper.
  using Done = std::function<void(const Result<std::string>& output)>;

  CredentialHelper(net::Loop& loop, const std::string& program, const std::string& server, const fs::path& home,
                   Done done);
  ~CredentialHelper() override { end(); }

 private:
  [[nodiscard]] Result<> start(const std::string& server, const fs::path& home);
  void on_exit();
  /// Kills all that is left of it, and returns its status from `waitpid`.
  int end();

  std::string program_;
  Done done_;
  Descriptor output_;
  Descriptor errors_;
  pid_t process_ = 0;
  Descriptor exited_;
  std::optional<net::Watch> watch_;
  net::Timer timer_;
};

}  // namespace berth::agent
