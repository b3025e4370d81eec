#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/result.h"
#include "model/time.h"

namespace berth {

/// A cron expression in a time zone. It has five fields, six with a year last, or seven with seconds first too. Where
/// neither the day of the month nor the day of the week is `*`, a day matches if either does.
///
/// A wall-clock time that occurs twice as the clocks go back matches the first time only, unless the hour is `*`. Those
/// that are skipped as the clocks go forward match once, at the change. It is cheap to copy.
class Cron {
 public:
  /// An empty zone is UTC. Errors name the field and the cause. Refuses an expression that never matches.
  [[nodiscard]] static Result<Cron> parse(std::string_view expression, const std::string& time_zone);
  /// The first time strictly after `after`; none if there is no other.
  [[nodiscard]] std::optional<Time> next_after(Time after) const;

 private:
  struct Impl;
  explicit Cron(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const Impl> impl_;
};

/// Returns the name if it is an IANA name that this machine knows. A path, "localtime" and `..` are refused.
[[nodiscard]] Result<std::string> check_time_zone(std::string_view name);

}  // namespace berth
