#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string_view>

#include "net/http.h"
#include "net/loop.h"

namespace berth::net {

/// Why a request got no answer.
struct CallError {
  /// Written for the user.
  std::string message;
  /// No connection was made, so the server saw none of the request, and it is safe to send again.
  bool never_sent = false;

  /// Lets a caller that never retries take a CallResult as an Outcome.
  operator std::string() const { return message; }
};

/// An answer with any status is a success.
using CallResult = tl::expected<Response, CallError>;

/// Makes one request and waits for the whole answer. Fails only where there is none within `timeout`.
[[nodiscard]] CallResult fetch(const Address& address, const Request& request, std::chrono::milliseconds timeout);

/// The same, but the body of a 200 is handed over as it arrives, for as long as it lasts and `on_data` returns true.
[[nodiscard]] CallResult follow(const Address& address, const Request& request, std::chrono::milliseconds timeout,
                                const std::function<bool(std::string_view)>& on_data);

/// Makes one request without blocking, and gives the status of the answer. The body is not read.
[[nodiscard]] std::unique_ptr<Pending> fetch_status(Loop& loop, const Address& address, const Request& request,
                                                    std::chrono::milliseconds timeout,
                                                    std::function<void(Outcome<int>)> done);

struct CallOptions {
  /// The timeout for the whole answer, or for the head of one whose body goes to `on_data`.
  std::chrono::milliseconds patience;
  /// Optional. Sees the status and headers first. If it returns false, the body is gathered and `on_data` gets none.
  std::function<bool(const Response& head)> on_head;
  /// Optional. Takes the body of a 200 as it arrives. If it returns false, the call ends as a success.
  std::function<bool(std::string_view)> on_data;
  std::function<void(CallResult)> done;
  /// Optional. No more of a body is read for `on_data` until this calls `proceed`, which it may do at once.
  std::function<void(std::function<void()> proceed)> pace;
};

/// Makes one request without blocking, on a connection of its own. Any of the callbacks may destroy what is returned.
[[nodiscard]] std::unique_ptr<Pending> call(Loop& loop, const Address& address, const Request& request,
                                            CallOptions options);

/// Makes blocking requests over one connection, which it makes anew if the server has closed it. It never sends a
/// request twice. Any thread may use it, one at a time.
class Caller {
 public:
  explicit Caller(Address address);
  ~Caller();
  Caller(Caller&&) noexcept;
  Caller& operator=(Caller&&) noexcept;

  [[nodiscard]] const Address& address() const;
  [[nodiscard]] CallResult fetch(const Request& request, std::chrono::milliseconds timeout);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace berth::net
