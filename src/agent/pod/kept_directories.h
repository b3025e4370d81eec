#pragma once

#include "agent/data_dir.h"
#include "model/protocol.h"
#include "net/loop.h"

namespace berth::agent {

/// Keeps the working directories and scratch volumes of `sticky` pods that have gone, for their replicas' next pods.
/// What no pod has taken over within an hour is deleted. All of it is done as well as may be: a failure leaves the next
/// pod with empty directories.
class KeptDirectories {
 public:
  KeptDirectories(net::Loop& loop, DataDir& data);

  void keep(const PodOrder& order, const fs::path& pod_dir);
  void hand_over(const PodOrder& order, const fs::path& pod_dir);

 private:
  [[nodiscard]] fs::path place_of(const PodOrder& order) const;
  void delete_old();

  DataDir& data_;
  net::Timer timer_;
};

}  // namespace berth::agent
