#include "model/node.h"

namespace berth {

void FailureSignal::add(Time when) {
  const Time latest = sum == 0 ? when : std::max(when, as_of);
  sum = (sum == 0 ? 0 : sum * fade(latest - as_of)) + fade(latest - when);
  as_of = latest;
}

}  // namespace berth
