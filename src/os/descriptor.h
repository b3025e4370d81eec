#pragma once

#include <unistd.h>

#include <filesystem>
#include <string_view>
#include <utility>

namespace berth {

/// Owns a file descriptor, and closes it when destroyed. It converts to false if it holds none.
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

/// Opens with `flags` and O_CLOEXEC. A file that this creates has mode 0600. On failure the result is false and `errno`
/// says why.
[[nodiscard]] Descriptor open_file(const std::filesystem::path& path, int flags);
/// A path that leads to the open file, even if it has been deleted or lies too deep for a path of its own.
[[nodiscard]] std::filesystem::path path_of(int descriptor);
[[nodiscard]] inline std::filesystem::path path_of(const Descriptor& file) { return path_of(file.get()); }
/// Repeats `write` until all of the text is written. On failure `errno` says why.
[[nodiscard]] bool write_all(const Descriptor& file, std::string_view text);

}  // namespace berth
