#pragma once

#include <memory>
#include <span>
#include <string>

#include "net/certificates.h"
#include "net/http.h"
#include "net/internal/io_result.h"

struct ssl_ctx_st;

// OpenSSL straight on a socket. An idle session holds no buffers, where Asio's would hold four.
namespace berth::net {

/// What a server's sessions share.
using TlsContext = std::shared_ptr<ssl_ctx_st>;

[[nodiscard]] Outcome<TlsContext> make_server_context(const Identity& identity);

/// One end of a TLS connection. It does not own the descriptor.
class Tls {
 public:
  /// The most that one record holds.
  static constexpr std::size_t kRecordBytes = 16 << 10;

  [[nodiscard]] static Outcome<std::unique_ptr<Tls>> server(int descriptor, const TlsContext& context);
  /// Reads the files of `address.trust` anew, so that renewed ones take effect.
  [[nodiscard]] static Outcome<std::unique_ptr<Tls>> client(int descriptor, const Address& address);

  virtual ~Tls() = default;
  [[nodiscard]] virtual IoResult shake_hands() = 0;
  [[nodiscard]] virtual IoResult read(std::span<char> space) = 0;
  /// A call that asked to wait must be repeated with the same bytes, though they may be at another address.
  [[nodiscard]] virtual IoResult write(std::span<const char> data) = 0;
  /// Sends TLS's close_notify, if that can be done without waiting.
  virtual void send_close_notify() = 0;
  /// Why a client would not trust its server. Empty unless that is what failed the handshake.
  [[nodiscard]] virtual const std::string& verification_error() const = 0;
};

}  // namespace berth::net
