#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <unordered_map>

#include "net/http_server.h"

namespace berth::net {

/// The thread of a server that has one, and the real exchanges, streams and sockets, which only it may touch. Other
/// threads know them by numbers, so that none can be destroyed on the wrong thread or after its loop.
class SocketThread {
 public:
  using Id = std::uint64_t;
  struct Objects {
    std::unique_ptr<HttpServer> server;
    Id last_id = 0;
    /// The bytes of all the sockets' messages that the other loop has yet to take.
    std::shared_ptr<std::atomic<std::size_t>> waiting_bytes = std::make_shared<std::atomic<std::size_t>>();
    std::unordered_map<Id, std::shared_ptr<Exchange>> exchanges;
    /// Each has the number of the exchange that it came from.
    std::unordered_map<Id, std::shared_ptr<Stream>> streams;
    std::unordered_map<Id, std::shared_ptr<WebSocket>> sockets;
  };

  SocketThread() = default;
  ~SocketThread() { stop(); }
  SocketThread(const SocketThread&) = delete;
  SocketThread& operator=(const SocketThread&) = delete;

  /// These two are for the thread itself, and for setting up before `start`.
  [[nodiscard]] Loop& loop() { return loop_; }
  [[nodiscard]] Objects& objects() { return objects_; }

  void start() {
    thread_ = std::thread([this] { loop_.run(); });
  }
  /// Runs the work that was posted, and no more.
  void stop() {
    if (!thread_.joinable()) return;
    post([this](Objects& objects) {
      objects = {};
      loop_.stop();
    });
    thread_.join();
  }
  /// Calls `work(objects)` on the thread.
  template <class Work>
  void post(Work work) {
    loop_.post([this, work = std::move(work)]() mutable { work(objects_); });
  }

 private:
  Loop loop_;
  Objects objects_;
  std::thread thread_;
};

}  // namespace berth::net
