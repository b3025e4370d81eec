#pragma once

#include <map>
#include <string>

namespace berth {

/// A directory that a node offers to pods.
struct HostVolume {
  std::string path;
  bool readonly = false;
};

/// By name.
using HostVolumes = std::map<std::string, HostVolume>;

}  // namespace berth
