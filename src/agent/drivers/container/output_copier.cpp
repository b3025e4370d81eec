#include "agent/drivers/container/output_copier.h"

#include <endian.h>

#include <cstring>

#include "agent/logs/rotating_log.h"
#include "agent/records.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr std::size_t kBatch = 64 << 10;
/// A frame's header is its stream in four bytes, then its size in four, big-endian.
constexpr std::size_t kHeader = 8;
/// The stream in which Docker tells of its own errors.
constexpr char kEngineStream = 3;
constexpr Duration kReaderTimeout = 2s;
constexpr Duration kStalledAfter = 30s;

std::string_view stamp_of(std::string_view frame) { return frame.substr(0, frame.find(' ')); }
std::uint64_t hash_of(std::string_view frame) { return std::hash<std::string_view>()(frame); }

}  // namespace

OutputCopier::OutputCopier(const Engine& engine, fs::path dir, std::string container)
    : engine_(engine),
      dir_(std::move(dir)),
      container_(std::move(container)),
      bookmark_(load<Bookmark>(dir_ / kBookmarkFile).value_or(Bookmark())),
      readers_timer_(engine.loop()),
      stall_(engine.loop()) {}

void OutputCopier::refresh(std::function<void()> done) {
  if (readers_.empty()) readers_timer_.set(kReaderTimeout, [this] { release_readers(); });
  readers_.push_back(std::move(done));
  copy_again_ = call_ != nullptr;
  if (!call_) begin();
}

void OutputCopier::drain(std::function<void(bool)> done) {
  drained_ = std::move(done);
  begin();
}

void OutputCopier::release_readers() {
  flush();
  readers_timer_.cancel();
  for (const auto& done : std::exchange(readers_, {})) done();
}

void OutputCopier::begin() {
  copy_again_ = false;
  partial_frame_.clear();
  skipped_.clear();
  resume_at_ = bookmark_;
  net::Request request{.path = {"containers", container_, "logs"},
                       .query = {{"stdout", "true"}, {"stderr", "true"}, {"timestamps", "true"}}};
  // A second early, because engines differ in whether `since` is inclusive.
  if (resume_at_.second > 0) request.query["since"] = std::to_string(resume_at_.second - 1);
  const auto on_data = [this](std::string_view piece) {
    take(piece);
    return true;
  };
  call_ = engine_.call(
      std::move(request),
      {.patience = kStalledAfter, .on_data = on_data, .done = [this](const Reply& reply) { end(reply.has_value()); }});
  stall_.set(kStalledAfter, [this] { end(false); });
}

void OutputCopier::take(std::string_view piece) {
  stall_.set(kStalledAfter, [this] { end(false); });
  partial_frame_ += piece;
  std::string_view rest = partial_frame_;
  while (rest.size() >= kHeader) {
    std::uint32_t size = 0;
    std::memcpy(&size, rest.data() + kHeader - sizeof size, sizeof size);
    size = be32toh(size);
    if (rest.size() - kHeader < size) break;
    if (rest.front() != kEngineStream) take_frame(rest.substr(kHeader, size));
    rest.remove_prefix(kHeader + size);
  }
  partial_frame_.erase(0, partial_frame_.size() - rest.size());
}

void OutputCopier::take_frame(std::string_view frame) {
  const std::optional<Time> time = api::time_in(stamp_of(frame));
  if (!time) return;
  const std::int64_t second = time->time_since_epoch() / 1s;
  if (second < resume_at_.second) return;
  if (second == resume_at_.second && resume_at_.frames > 0) return seek(frame);
  give_up_seeking();
  accept(frame, second);
}

void OutputCopier::seek(std::string_view frame) {
  skipped_.emplace_back(frame);
  const bool counted_out = std::ssize(skipped_) == resume_at_.frames;
  const bool unique = stamp_of(frame).find('.') != std::string_view::npos;
  if (hash_of(frame) == resume_at_.last && (counted_out || unique)) {
    bookmark_.frames = std::ssize(std::exchange(skipped_, {}));
    resume_at_.frames = 0;
  } else if (counted_out) {
    give_up_seeking();
  }
}

void OutputCopier::give_up_seeking() {
  if (std::exchange(resume_at_.frames, 0) == 0 || skipped_.empty()) return;
  bookmark_.frames = 0;
  for (const std::string& frame : std::exchange(skipped_, {})) accept(frame, resume_at_.second);
}

void OutputCopier::accept(std::string_view frame, std::int64_t second) {
  if (second > bookmark_.second) bookmark_ = {second};
  if (second == bookmark_.second) bookmark_ = {second, bookmark_.frames + 1, hash_of(frame)};
  text_ += frame.substr(std::min(stamp_of(frame).size() + 1, frame.size()));
  if (text_.size() >= kBatch) flush();
}

void OutputCopier::flush() {
  if (text_.empty()) return;
  RotatingLog(dir_ / kLogFile, kLogFileBytes).append(std::exchange(text_, {}));
  std::ignore = replace_file(dir_ / kBookmarkFile, encode(bookmark_), Survives::Crash);
}

void OutputCopier::end(bool whole) {
  stall_.cancel();
  call_.reset();
  if (whole) give_up_seeking();
  skipped_.clear();
  flush();
  const auto drained = std::exchange(drained_, nullptr);
  if (whole && copy_again_ && !drained) return begin();
  release_readers();
  if (drained) drained(whole);
}

}  // namespace berth::agent
