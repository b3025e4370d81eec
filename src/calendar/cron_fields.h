#pragma once

#include <bitset>
#include <string_view>

#include "model/result.h"

namespace berth {

/// The values that each field of a cron expression allows. A value is the index of its bit.
struct CronFields {
  static constexpr int kFirstYear = 1970;
  static constexpr int kLastYear = 2099;

  struct Field {
    std::bitset<kLastYear - kFirstYear + 1> values;
    /// It was written as `*` or `?`, which is not always the same as listing every value.
    bool any = false;
  };

  Field seconds;
  Field minutes;
  Field hours;
  Field days;
  Field months;
  /// Sunday is 0.
  Field weekdays;
  /// Counted from `kFirstYear`.
  Field years;

  /// `L` and `LW` in the day of the month.
  bool last_day = false;
  bool last_workday = false;
  /// `15W` sets bit 15.
  std::bitset<32> nearest_workdays;
  /// `5L` sets bit 5.
  std::bitset<7> last_weekdays;
  /// `5#3` sets bit 5 of the third group of seven.
  std::bitset<35> numbered_weekdays;
};

/// Errors name the field and the cause.
[[nodiscard]] Result<CronFields> parse_cron_fields(std::string_view expression);

}  // namespace berth
