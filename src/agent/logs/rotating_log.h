#pragma once

#include <cstddef>
#include <string_view>

#include "os/descriptor.h"
#include "os/directories.h"

namespace berth::agent {

/// The files that hold a pod's output, in its directory.
constexpr std::string_view kLogFile = "output.log";
constexpr std::string_view kOlderLogFile = "output.log.1";
/// The most that each of the two holds.
constexpr std::size_t kLogFileBytes = std::size_t{8} << 20;

/// Appends to a file, and keeps one older file beside it. What cannot be written is dropped, so that a full disk
/// does not stop the program.
class RotatingLog {
 public:
  RotatingLog(fs::path path, std::size_t file_limit);

  void append(std::string_view text);

 private:
  void open();

  fs::path path_;
  std::size_t file_limit_;
  Descriptor file_;
  std::size_t size_ = 0;
};

}  // namespace berth::agent
