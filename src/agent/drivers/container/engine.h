#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "agent/drivers/container/api.h"
#include "net/http_client.h"

namespace berth::agent {

/// An error means that the engine gave no answer, so nothing is known.
using Reply = net::Outcome<net::Response>;

/// The connection to a container engine. It keeps track of whether the engine answers, and follows its events.
class Engine {
 public:
  /// The timeout of a request. An engine that starts many containers at once is slow with each.
  static constexpr Duration kPatience = 2min;

  struct Handlers {
    /// `answers` has changed.
    std::function<void()> on_change;
    /// The engine answers, and events may have been missed.
    std::function<void()> on_events_missed;
    /// The container with this name was created, started, ended or removed.
    std::function<void(const std::string& name)> on_event;
  };

  /// `owner` labels this agent's containers.
  Engine(net::Loop& loop, EngineOptions options, std::string owner, Handlers handlers);

  [[nodiscard]] bool answers() const { return answers_.value_or(false); }
  [[nodiscard]] bool is_podman() const { return is_podman_; }
  /// These send a request: `call` can stream the response, and `ask` returns it whole. Use them only while the engine
  /// `answers`, since the API's version comes from its answer to a ping.
  [[nodiscard]] std::unique_ptr<net::Pending> call(net::Request request, net::CallOptions options) const;
  [[nodiscard]] std::unique_ptr<net::Pending> ask(net::Request request, std::function<void(Reply)> done) const;

  /// With the API's version before its path.
  [[nodiscard]] net::Request versioned(net::Request request) const;

  [[nodiscard]] net::Loop& loop() const { return loop_; }
  [[nodiscard]] const EngineOptions& options() const { return options_; }
  [[nodiscard]] const std::string& owner() const { return owner_; }

 private:
  void ping();
  void on_ping(const Reply& reply);
  void follow_events();

  net::Loop& loop_;
  EngineOptions options_;
  std::string owner_;
  Handlers handlers_;
  /// None before the first ping is over.
  std::optional<bool> answers_;
  std::string version_;
  bool is_podman_ = false;
  net::Timer timer_;
  std::unique_ptr<net::Pending> ping_;
  std::unique_ptr<net::Pending> events_;
};

}  // namespace berth::agent
