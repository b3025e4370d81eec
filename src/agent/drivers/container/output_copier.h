#pragma once

#include <vector>

#include "agent/drivers/container/engine.h"
#include "agent/drivers/container/records.h"
#include "os/directories.h"

namespace berth::agent {

/// Copies a container's output from the engine to the pod's log. A stored Bookmark lets it resume where this agent or
/// an earlier one stopped.
class OutputCopier {
 public:
  OutputCopier(const Engine& engine, fs::path dir, std::string container);

  /// For a reader: `done` is called when the log is up to date, or after a short while if that takes longer.
  void refresh(std::function<void()> done);
  /// For a container that has ended. `done` learns whether the engine gave all that it has.
  void drain(std::function<void(bool whole)> done);
  /// Calls the `done` of every `refresh` now.
  void release_readers();

 private:
  void begin();
  void take(std::string_view piece);
  void take_frame(std::string_view frame);
  void seek(std::string_view frame);
  void give_up_seeking();
  void accept(std::string_view frame, std::int64_t second);
  void flush();
  void end(bool whole);

  const Engine& engine_;
  fs::path dir_;
  std::string container_;
  /// Includes `text_`, which is not yet in the log.
  Bookmark bookmark_;
  std::string text_;
  /// The start of a frame whose rest has not arrived.
  std::string partial_frame_;
  /// The bookmark at the start of this copy. Its `frames` is set to 0 once that place has been passed.
  Bookmark resume_at_;
  /// The frames of the bookmark's second that were skipped as already copied. If the bookmarked frame never comes,
  /// because the engine has rotated it away, they are copied after all.
  std::vector<std::string> skipped_;
  std::vector<std::function<void()>> readers_;
  std::function<void(bool)> drained_;
  /// The copy under way may be too old for a reader that came after it began.
  bool copy_again_ = false;
  net::Timer readers_timer_;
  net::Timer stall_;
  std::unique_ptr<net::Pending> call_;
};

}  // namespace berth::agent
