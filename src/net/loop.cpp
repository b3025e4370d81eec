#include "net/loop.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <poll.h>

#include <csignal>

#include "net/internal/loop_impl.h"

namespace berth::net {

void Loop::Impl::await_interrupt() {
  interrupts.async_wait([this](Failure failure, int /*signal*/) {
    if (failure) return;
    await_interrupt();
    const auto handler = on_interrupt;  // It may replace itself.
    handler();
  });
}

Loop::Loop() : impl_(std::make_unique<Impl>()) {}

// The work that is running may still post, so it ends before anything else does.
Loop::~Loop() { impl_->background.reset(); }

void Loop::run() {
  {
    const auto keep_running = asio::make_work_guard(impl_->io);
    impl_->io.run();
  }
  impl_->io.restart();
}

void Loop::stop() { impl_->io.stop(); }

void Loop::post(std::function<void()> work) { asio::post(impl_->io, std::move(work)); }

bool Loop::Impl::run_one_urgent() {
  std::unique_lock lock(urgent_mutex);
  if (urgent.empty()) return false;
  const std::function<void()> work = std::move(urgent.front());
  urgent.pop_front();
  lock.unlock();
  work();
  return true;
}

void Loop::post_urgent(std::function<void()> work, std::function<void()> then) {
  {
    const std::scoped_lock lock(impl_->urgent_mutex);
    impl_->urgent.push_back(std::move(work));
  }
  post([this, then = std::move(then)] {
    impl_->run_one_urgent();
    if (then) then();
  });
}

void Loop::run_urgent(std::chrono::milliseconds most) {
  const auto deadline = std::chrono::steady_clock::now() + most;
  while (impl_->run_one_urgent() && std::chrono::steady_clock::now() < deadline) {
  }
}

void Loop::offload(std::function<void()> work, std::function<void()> done) {
  if (!impl_->background) impl_->background = std::make_shared<asio::thread_pool>(1);
  asio::post(*impl_->background, [this, work = std::move(work), done = std::move(done)]() mutable {
    std::exchange(work, nullptr)();
    if (done) post(std::move(done));
  });
}

void Loop::on_interrupt(std::function<void()> handler) {
  if (std::exchange(impl_->on_interrupt, std::move(handler))) return;
  impl_->interrupts.add(SIGINT);
  impl_->interrupts.add(SIGTERM);
  impl_->await_interrupt();
}

struct Timer::Impl {
  explicit Impl(Loop& loop) : timer(loop.impl().io) {}

  asio::steady_timer timer;
  /// Asio cannot cancel a wait that has already expired, so each wait checks that it is still the latest.
  std::uint64_t turn = 0;
  std::function<void()> action;
};

Timer::Timer(Loop& loop) : impl_(std::make_shared<Impl>(loop)) {}

Timer::~Timer() = default;

void Timer::set(std::chrono::milliseconds delay, std::function<void()> action) {
  impl_->action = std::move(action);
  impl_->timer.expires_after(delay);
  impl_->timer.async_wait([weak = std::weak_ptr(impl_), turn = ++impl_->turn](Failure /*cancelled*/) {
    const auto impl = weak.lock();
    if (impl && impl->turn == turn) std::exchange(impl->action, nullptr)();
  });
}

void Timer::cancel() {
  ++impl_->turn;
  impl_->timer.cancel();
  impl_->action = nullptr;
}

struct Watch::Impl : std::enable_shared_from_this<Impl> {
  Impl(Loop& loop, int watched, Until until) : descriptor(loop.impl().io, watched), reads(until == Until::Readable) {}

  void wait(std::function<void()> action) {
    descriptor.async_wait(
        reads ? asio::posix::descriptor_base::wait_read : asio::posix::descriptor_base::wait_write,
        [weak = weak_from_this(), action = std::move(action)](Failure /*closed*/) {
          const auto impl = weak.lock();
          if (!impl) return;
          // Asio recycles the state of closed descriptors, and an event that was queued for one can
          // wake its successor.
          pollfd probe{impl->descriptor.native_handle(), static_cast<short>(impl->reads ? POLLIN : POLLOUT), 0};
          if (::poll(&probe, 1, 0) <= 0) return impl->wait(action);
          action();
        });
  }

  asio::posix::stream_descriptor descriptor;
  bool reads;
};

Watch::Watch(Loop& loop, int descriptor, std::function<void()> action, Until until)
    : impl_(std::make_shared<Impl>(loop, descriptor, until)) {
  impl_->wait(std::move(action));
}

Watch::~Watch() { impl_->descriptor.release(); }

}  // namespace berth::net
