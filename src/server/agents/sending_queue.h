#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <string>
#include <unordered_set>

#include "net/loop.h"

namespace berth {

/// The nodes whose assignments are yet to be sent. They go in short slices, and no faster than they are answered, so
/// that neither a large commit's lists nor the reports on them keep others waiting for long.
class SendingQueue {
 public:
  /// `ask_for_turn` must lead to a later call of `take_turn`.
  SendingQueue(net::Loop& loop, std::function<void()> ask_for_turn)
      : ask_for_turn_(std::move(ask_for_turn)), patience_(loop) {}

  /// A node that waits already keeps its place.
  void add(const std::string& node, bool goes_first);
  [[nodiscard]] bool has(const std::string& node) const { return waiting_.contains(node); }
  /// Calls `send` for each node of one slice. It returns how many pods were in the list.
  void take_turn(const std::function<std::size_t(const std::string& node)>& send);
  /// An agent has reported on a list of so many pods.
  void on_answered(std::size_t pods);

 private:
  std::function<void()> ask_for_turn_;
  std::deque<std::string> order_;
  std::unordered_set<std::string> waiting_;
  /// How many at the front go whatever is unanswered.
  std::size_t urgent_ = 0;
  std::size_t unanswered_pods_ = 0;
  bool awaits_answers_ = false;
  /// Ends the wait for agents that are slow or gone.
  net::Timer patience_;
};

}  // namespace berth
