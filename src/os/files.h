#pragma once

#include <unistd.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/result.h"
#include "os/whole_file.h"

namespace berth::agent {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// "cannot ACTION SUBJECT: " and what `errno` says.
[[nodiscard]] tl::unexpected<Error> cannot(std::string_view action, std::string_view subject);

/// Closed on exec. A file that it makes is its owner's alone.
[[nodiscard]] Descriptor open_file(const fs::path& path, int flags);
[[nodiscard]] bool write_all(const Descriptor& file, std::string_view text);

/// With its parents. Other users may pass through them, to reach what a pod of theirs owns, but not list them.
[[nodiscard]] Result<> make_directory(const fs::path& path);
/// Makes a directory for a pod to use, which is its owner's alone.
[[nodiscard]] Result<> make_private_directory(const fs::path& path);
/// Empty where the directory cannot be read.
[[nodiscard]] std::vector<fs::path> entries_of(const fs::path& directory);
[[nodiscard]] bool is_there(const fs::path& path);

/// Whether the text can be one component of a path: lower-case letters, digits and hyphens.
[[nodiscard]] bool is_safe_name(std::string_view text);

}  // namespace berth::agent
