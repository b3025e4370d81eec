#pragma once

#include "formats/json.h"
#include "model/explanation.h"

namespace berth {

[[nodiscard]] inline Json write_shortage(const Shortage& shortage) {
  return {{"reasons", shortage.reasons},
          {"message", shortage.message},
          {"cause", shortage.cause},
          {"summary", shortage.summary_or_message()},
          {"remedy", shortage.remedy}};
}

}  // namespace berth
