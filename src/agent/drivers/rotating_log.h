#pragma once

#include <cstddef>
#include <string_view>

#include "agent/files.h"

namespace berth::agent {

/// A pod's output, in its directory. Older output is in the same name with `.1` after it.
constexpr std::string_view kLogFile = "output.log";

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
