#include "agent/drivers/streams.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>

namespace berth::agent {
namespace {

Descriptor non_blocking(Descriptor file) {
  fcntl(file.get(), F_SETFL, fcntl(file.get(), F_GETFL) | O_NONBLOCK);
  return file;
}

}  // namespace

StreamReader::StreamReader(net::Loop& loop, Descriptor source, std::function<void(std::string_view)> on_data,
                           std::function<void()> on_end)
    : loop_(loop), source_(non_blocking(std::move(source))), on_data_(std::move(on_data)), on_end_(std::move(on_end)) {
  set_paused(false);
}

void StreamReader::set_paused(bool paused) {
  paused_ = paused;
  watch_.reset();
  if (!paused && source_) watch_.emplace(loop_, source_.get(), [this] { read_some(); });
}

void StreamReader::read_some() {
  std::array<char, 32 << 10> block;
  const ssize_t count = TEMP_FAILURE_RETRY(read(source_.get(), block.data(), block.size()));
  const bool is_over = count == 0 || (count < 0 && errno != EAGAIN);
  if (count > 0) on_data_({block.data(), static_cast<std::size_t>(count)});
  if (!is_over) return set_paused(paused_);
  watch_.reset();
  source_ = Descriptor();
  std::exchange(on_end_, nullptr)();
}

StreamWriter::StreamWriter(net::Loop& loop, Descriptor target, std::function<void(std::size_t)> on_written)
    : loop_(loop), target_(non_blocking(std::move(target))), on_written_(std::move(on_written)) {}

void StreamWriter::write(std::string_view bytes) {
  if (closing_) return;
  queued_ += bytes;
  write_soon();
}

void StreamWriter::close() {
  if (!std::exchange(closing_, true)) write_soon();
}

void StreamWriter::write_soon() {
  watch_.reset();
  if (closing_ && queued_.empty()) {
    shutdown(target_.get(), SHUT_WR);  // A socket stays open for its reader.
    target_ = Descriptor();
  } else if (!queued_.empty()) {
    watch_.emplace(
        loop_, target_.get(), [this] { write_some(); }, net::Watch::Until::Writable);
  }
}

void StreamWriter::write_some() {
  const ssize_t count = TEMP_FAILURE_RETRY(::write(target_.get(), queued_.data(), queued_.size()));
  const std::size_t done = count >= 0 ? static_cast<std::size_t>(count) : errno == EAGAIN ? 0 : queued_.size();
  queued_.erase(0, done);
  write_soon();
  if (done > 0) on_written_(done);
}

Descriptor duplicate(const Descriptor& file) { return Descriptor(fcntl(file.get(), F_DUPFD_CLOEXEC, 0)); }

}  // namespace berth::agent
