#pragma once

#include <string>
#include <string_view>

#include "model/spec.h"

// A node that offers a directory under a name says so in a label, whose value is the access that it allows. The path
// stays with its agent.
namespace berth {

constexpr std::string_view kWritable = "rw";
constexpr std::string_view kReadOnly = "ro";

[[nodiscard]] inline std::string host_volume_label(const std::string& name) { return "volume." + name; }

/// What a node must meet for the mount, which names a host volume.
[[nodiscard]] inline Condition offers_host_volume(const Mount& mount) {
  Condition condition{host_volume_label(mount.host_volume), Operator::In, {std::string(kWritable)}};
  if (mount.readonly) condition.values.emplace_back(kReadOnly);
  return condition;
}

}  // namespace berth
