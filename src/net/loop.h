#pragma once

#include <chrono>
#include <functional>
#include <memory>

namespace berth::net {

/// An event loop. Every callback of what is made from it runs on the thread that calls `run`, and never from inside
/// the call that set it up. It must outlive everything that is made from it.
class Loop {
 public:
  struct Impl;

  Loop();
  ~Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  /// Runs callbacks until `stop` is called.
  void run();
  void stop();
  /// Runs the work after everything that is ready now. It may be called from any thread while the loop exists.
  void post(std::function<void()> work);
  /// The same for work that may overtake what was posted before it, and may be run by `run_urgent`. `then` runs
  /// after it, and overtakes nothing.
  void post_urgent(std::function<void()> work, std::function<void()> then = nullptr);
  /// For a callback that takes long: runs urgent work until none is left or the time is up.
  void run_urgent(std::chrono::milliseconds most);
  /// Runs `work` on the loop's one background thread, after the work given before it, and then `done` on the loop.
  /// Destroying the loop waits for the work that is running and drops the rest, with every `done` that is due.
  void offload(std::function<void()> work, std::function<void()> done);
  /// Sets the handler of SIGINT and SIGTERM, in place of any earlier one.
  void on_interrupt(std::function<void()> handler);

  [[nodiscard]] Impl& impl() { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
};

/// Fires once for each `set`. Setting it again, cancelling or destroying it drops what was due.
class Timer {
 public:
  explicit Timer(Loop& loop);
  ~Timer();
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  void set(std::chrono::milliseconds delay, std::function<void()> action);
  void cancel();

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

/// Waits on a descriptor, which must stay open for longer than this lives. Destroying it drops what was due.
class Watch {
 public:
  enum class Until { Readable, Writable };

  /// Calls `action` once, when the descriptor is ready or its other end has closed. A descriptor can have one Watch.
  Watch(Loop& loop, int descriptor, std::function<void()> action, Until until = Until::Readable);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

/// Work under way on a loop. Destroying it gives the work up, and its callback is then never called.
class Pending {
 public:
  virtual ~Pending() = default;
};

}  // namespace berth::net
