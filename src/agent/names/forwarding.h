#pragma once

#include "agent/names/nftables.h"
#include "agent/names/ruleset.h"

namespace berth::agent {

/// Keeps the kernel forwarding as it was last told, whoever flushes its rules. Destroying it leaves them in force.
class Forwarding {
 public:
  /// `on_change` is called when `problem` has changed.
  Forwarding(net::Loop& loop, std::string table, std::function<void()> on_change);

  /// None removes the table and the route.
  void set(std::optional<Ruleset> rules);
  /// Why the rules are not as they should be; or empty.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  void apply();
  [[nodiscard]] Result<> install(const Ruleset& rules);
  [[nodiscard]] Result<> remove();

  NftTable table_;
  std::function<void()> on_change_;
  std::optional<Ruleset> wanted_;
  /// What the kernel was last given, and whether it is known to have that still.
  std::optional<Ruleset> installed_;
  bool is_intact_ = false;
  std::string problem_;
  net::Timer timer_;
};

}  // namespace berth::agent
