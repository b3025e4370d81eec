#include "server/agents/sending_queue.h"

#include <algorithm>
#include <utility>

namespace berth {
namespace {

constexpr std::chrono::milliseconds kTimeForASlice{4};
constexpr std::size_t kMostUnansweredPods = 6000;
constexpr std::chrono::milliseconds kWaitForAnswers{50};

}  // namespace

void SendingQueue::add(const std::string& node, bool goes_first) {
  if (!waiting_.insert(node).second) return;
  order_.insert(goes_first ? order_.begin() : order_.end(), node);
  urgent_ += goes_first ? 1 : 0;
}

void SendingQueue::take_turn(const std::function<std::size_t(const std::string& node)>& send) {
  const auto deadline = std::chrono::steady_clock::now() + kTimeForASlice;
  const auto may_send = [&] { return urgent_ > 0 || unanswered_pods_ < kMostUnansweredPods; };
  while (!order_.empty() && may_send() && std::chrono::steady_clock::now() < deadline) {
    const auto node = waiting_.extract(order_.front());
    order_.pop_front();
    urgent_ -= std::min<std::size_t>(urgent_, 1);
    unanswered_pods_ += send(node.value());
  }
  if (order_.empty()) return;
  if (may_send()) return ask_for_turn_();
  if (!std::exchange(awaits_answers_, true)) patience_.set(kWaitForAnswers, [this] { on_answered(unanswered_pods_); });
}

void SendingQueue::on_answered(std::size_t pods) {
  unanswered_pods_ -= std::min(unanswered_pods_, pods);
  if (unanswered_pods_ > kMostUnansweredPods / 2 || !std::exchange(awaits_answers_, false)) return;
  patience_.cancel();
  ask_for_turn_();
}

}  // namespace berth
