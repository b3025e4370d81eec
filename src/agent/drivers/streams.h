#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "net/loop.h"
#include "os/descriptor.h"

// Reading and writing a pipe, a socket or a terminal without ever blocking the loop. Their callbacks come from the
// loop, and only `on_end` may destroy them.
namespace berth::agent {

class StreamReader {
 public:
  StreamReader(net::Loop& loop, Descriptor source, std::function<void(std::string_view)> on_data,
               std::function<void()> on_end);

  /// While it is paused nothing is read, so the writer at the other end soon has to wait.
  void set_paused(bool paused);
  [[nodiscard]] bool has_ended() const { return !source_; }

 private:
  void read_some();

  net::Loop& loop_;
  Descriptor source_;
  std::function<void(std::string_view)> on_data_;
  std::function<void()> on_end_;
  bool paused_ = false;
  std::optional<net::Watch> watch_;
};

class StreamWriter {
 public:
  /// `on_written` counts what is dropped too, once the reader has gone.
  StreamWriter(net::Loop& loop, Descriptor target, std::function<void(std::size_t)> on_written);

  void write(std::string_view bytes);
  /// Ends the stream, once all is written.
  void close();

 private:
  void write_soon();
  void write_some();

  net::Loop& loop_;
  Descriptor target_;
  std::function<void(std::size_t)> on_written_;
  std::string queued_;
  bool closing_ = false;
  std::optional<net::Watch> watch_;
};

/// Another descriptor for the same open file.
[[nodiscard]] Descriptor duplicate(const Descriptor& file);

}  // namespace berth::agent
