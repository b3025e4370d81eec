#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/result.h"
#include "net/loop.h"
#include "os/descriptor.h"

namespace berth::agent {

/// One table of the kernel's nftables, changed through libnftables. That library is loaded when it is first needed, so
/// that the binary runs where it is missing.
class NftTable {
 public:
  /// Fails, with the cause, where this process cannot change nftables.
  [[nodiscard]] static Result<> check_usable();

  /// `on_tampered` is called from the loop when another program has deleted any of the table.
  NftTable(net::Loop& loop, std::string name, std::function<void()> on_tampered)
      : loop_(loop), name_(std::move(name)), on_tampered_(std::move(on_tampered)) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Whether the machine has a table of any agent's.
  [[nodiscard]] static bool any_exists();
  /// Runs the script as one transaction, and waits for it.
  [[nodiscard]] Result<> run(const std::string& script);

 private:
  void await_notices();
  /// Reads what the kernel has told of changes, and returns whether any harmed this table.
  [[nodiscard]] bool read_notices();

  net::Loop& loop_;
  std::string name_;
  std::function<void()> on_tampered_;
  Descriptor notices_;
  std::optional<net::Watch> watch_;
  net::Timer timer_{loop_};
};

}  // namespace berth::agent
