#include "net/internal/tls.h"

#include <arpa/inet.h>
#include <boost/asio/error.hpp>
#include <openssl/err.h>
#include <strings.h>
#include <sys/socket.h>

#include "net/internal/pem.h"

namespace berth::net {
namespace {

/// The value is one of OpenSSL's reasons.
class TlsCategory final : public boost::system::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "tls"; }
  [[nodiscard]] std::string message(int reason) const override {
    if (reason == SSL_R_WRONG_VERSION_NUMBER || reason == SSL_R_PACKET_LENGTH_TOO_LONG) {
      return "it does not speak TLS; if it serves plain HTTP, use http:// (or etcd:// for a store)";
    }
    const char* text = ERR_reason_error_string(ERR_PACK(ERR_LIB_SSL, 0, reason));
    return std::string("TLS failed: ") + (text != nullptr ? text : "error " + std::to_string(reason));
  }
};
const TlsCategory kTlsCategory;

/// OpenSSL's own writer for sockets would raise SIGPIPE.
int send_quietly(BIO* socket, const char* data, int size) {
  const ssize_t sent = send(static_cast<int>(BIO_get_fd(socket, nullptr)), data, size, MSG_NOSIGNAL);
  BIO_clear_retry_flags(socket);
  if (sent < 0 && errno == EAGAIN) BIO_set_retry_write(socket);
  return static_cast<int>(sent);
}

// OpenSSL 3.5 deprecates these getters, and has no other way to reuse a part of a method.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
const BIO_METHOD* quiet_socket() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_TYPE_SOCKET, "socket without SIGPIPE");
    BIO_meth_set_create(made, BIO_meth_get_create(BIO_s_socket()));
    BIO_meth_set_destroy(made, BIO_meth_get_destroy(BIO_s_socket()));
    BIO_meth_set_ctrl(made, BIO_meth_get_ctrl(BIO_s_socket()));
    BIO_meth_set_read(made, BIO_meth_get_read(BIO_s_socket()));
    BIO_meth_set_write(made, send_quietly);
    return made;
  }();
  return method;
}
#pragma GCC diagnostic pop

SSL_CTX* make_context(const SSL_METHOD* method) {
  SSL_CTX* context = SSL_CTX_new(method);
  if (context == nullptr) return nullptr;
  if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION) SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  // HTTP and WebSocket mark their own ends, and many peers hang up without a close_notify.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE |
                                SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  SSL_CTX_set_read_ahead(context, 1);
  return context;
}

Outcome<TlsContext> context_with(const SSL_METHOD* method, const Identity& identity) {
  const auto key = parse_key(identity.key);
  if (!key) return tl::unexpected("the key " + key.error());
  const auto chain = parse_chain(identity.chain);
  if (!chain) return tl::unexpected("the chain " + chain.error());
  TlsContext context(make_context(method), SSL_CTX_free);
  bool usable = context && SSL_CTX_use_cert_and_key(context.get(), chain->front().get(), key->get(), nullptr, 1) == 1;
  for (const Owned<X509>& above : std::span(*chain).subspan(1)) {
    usable = usable && SSL_CTX_add1_chain_cert(context.get(), above.get()) == 1;
  }
  if (!usable) return tl::unexpected("cannot use the certificate: " + take_openssl_error());
  return context;
}

Outcome<Owned<X509_STORE>> authorities_in(const std::string& file) {
  if (file.empty()) {
    static X509_STORE* const system = [] {  // Loading them takes tens of milliseconds.
      X509_STORE* store = X509_STORE_new();
      X509_STORE_set_default_paths(store);
      // The default paths are those of the system that built the OpenSSL inside this binary. Fedora's lie elsewhere.
      if (std::getenv("SSL_CERT_FILE") == nullptr && std::getenv("SSL_CERT_DIR") == nullptr) {
        X509_STORE_load_file(store, "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem");
        ERR_clear_error();
      }
      return store;
    }();
    X509_STORE_up_ref(system);
    return Owned<X509_STORE>(system);
  }
  const auto text = read_pem_file(file);
  if (!text) return tl::unexpected(text.error());
  const auto chain = parse_chain(*text);
  if (!chain) return tl::unexpected(file + ' ' + chain.error());
  Owned<X509_STORE> store(X509_STORE_new());
  for (const Owned<X509>& authority : *chain) X509_STORE_add_cert(store.get(), authority.get());
  return store;
}

bool is_ip_address(const std::string& host) {
  in6_addr parsed{};
  return inet_pton(AF_INET, host.c_str(), &parsed) == 1 || inet_pton(AF_INET6, host.c_str(), &parsed) == 1;
}

class OpenSslTls final : public Tls {
 public:
  static Outcome<std::unique_ptr<OpenSslTls>> open(int descriptor, SSL_CTX* context) {
    auto session = std::make_unique<OpenSslTls>();
    session->ssl_.reset(SSL_new(context));
    BIO* socket = session->ssl_ ? BIO_new(quiet_socket()) : nullptr;
    if (socket == nullptr) return tl::unexpected("cannot start TLS: " + take_openssl_error());
    BIO_set_fd(socket, descriptor, BIO_NOCLOSE);
    SSL_set_bio(session->ssl_.get(), socket, socket);
    SSL_set_app_data(session->ssl_.get(), session.get());
    return session;
  }

  /// Takes the place of OpenSSL's check of the server's chain.
  static int verify_server(X509_STORE_CTX* check, void* /*unused*/) {
    const auto* ssl = static_cast<SSL*>(X509_STORE_CTX_get_ex_data(check, SSL_get_ex_data_X509_STORE_CTX_idx()));
    auto& session = *static_cast<OpenSslTls*>(SSL_get_app_data(ssl));
    session.verification_error_ = session.verify_chain(check);
    return session.verification_error_.empty() ? 1 : 0;
  }

  void be_server() { SSL_set_accept_state(ssl_.get()); }

  Outcome<void> be_client_of(const Address& address) {
    SSL* const ssl = ssl_.get();
    SSL_set_connect_state(ssl);
    SSL_set_verify(ssl, SSL_VERIFY_PEER, nullptr);
    const std::string host = address.socket.empty() ? address.host : "localhost";
    const bool numeric = is_ip_address(host);
    if (!numeric) SSL_set_tlsext_host_name(ssl, host.c_str());
    fingerprint_ = address.trust.fingerprint;
    any_server_ = address.trust.any_server;
    if (any_server_ || !fingerprint_.empty()) return {};

    const auto authorities = authorities_in(address.trust.authority_file);
    if (!authorities) return tl::unexpected(authorities.error());
    X509_VERIFY_PARAM* const wanted = SSL_get0_param(ssl);
    X509_VERIFY_PARAM_set_hostflags(wanted, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    const int named = numeric ? X509_VERIFY_PARAM_set1_ip_asc(wanted, host.c_str())
                              : X509_VERIFY_PARAM_set1_host(wanted, host.data(), host.size());
    // An empty name would turn the check off.
    if (host.empty() || named != 1 || SSL_set1_verify_cert_store(ssl, authorities->get()) != 1) {
      return tl::unexpected("cannot check a certificate for \"" + host + '"');
    }
    return {};
  }

  IoResult shake_hands() override {
    IoResult outcome = attempt([&](std::size_t& /*bytes*/) { return SSL_do_handshake(ssl_.get()); });
    // The system's configuration could allow a cipher without certificates, for which `verify_server` is never called.
    if (SSL_is_init_finished(ssl_.get()) == 1 && SSL_is_server(ssl_.get()) == 0 &&
        SSL_get0_peer_certificate(ssl_.get()) == nullptr) {
      verification_error_ = "the server showed no certificate";
      outcome.failure = {SSL_R_CERTIFICATE_VERIFY_FAILED, kTlsCategory};
    }
    return outcome;
  }
  IoResult read(std::span<char> space) override {
    return attempt([&](std::size_t& bytes) { return SSL_read_ex(ssl_.get(), space.data(), space.size(), &bytes); });
  }
  IoResult write(std::span<const char> data) override {
    return attempt([&](std::size_t& bytes) { return SSL_write_ex(ssl_.get(), data.data(), data.size(), &bytes); });
  }
  void send_close_notify() override {
    if (!broken_) SSL_shutdown(ssl_.get());
    ERR_clear_error();
  }
  [[nodiscard]] const std::string& verification_error() const override { return verification_error_; }

 private:
  [[nodiscard]] std::string verify_chain(X509_STORE_CTX* check) const {
    if (any_server_) return {};
    if (fingerprint_.empty()) {
      if (X509_verify_cert(check) == 1) return {};
      return std::string("the server's certificate is not trusted: ") +
             X509_verify_cert_error_string(X509_STORE_CTX_get_error(check));
    }
    const std::string found = fingerprint_of(*X509_STORE_CTX_get0_cert(check));
    if (found.size() == fingerprint_.size() && strcasecmp(found.c_str(), fingerprint_.c_str()) == 0) return {};
    X509_STORE_CTX_set_error(check, X509_V_ERR_CERT_REJECTED);
    return "the server's key has the fingerprint " + found + ", and not the expected " + fingerprint_;
  }

  template <class Operation>
  IoResult attempt(Operation operation) {
    ERR_clear_error();
    errno = 0;
    std::size_t bytes = 0;
    const int result = operation(bytes);
    const int code = errno;
    if (result == 1) return {.bytes = bytes};
    const int kind = SSL_get_error(ssl_.get(), result);
    if (kind == SSL_ERROR_WANT_READ) return {.wait = IoResult::Wait::ToRead};
    if (kind == SSL_ERROR_WANT_WRITE) return {.wait = IoResult::Wait::ToWrite};
    broken_ = broken_ || kind != SSL_ERROR_ZERO_RETURN;
    const int reason = ERR_GET_REASON(ERR_peek_last_error());
    ERR_clear_error();
    if (kind == SSL_ERROR_SSL) return {.failure = {reason != 0 ? reason : ERR_R_INTERNAL_ERROR, kTlsCategory}};
    if (kind == SSL_ERROR_SYSCALL && code != 0) return {.failure = {code, boost::system::system_category()}};
    return {.failure = boost::asio::error::eof};
  }

  Owned<SSL> ssl_;
  std::string fingerprint_;
  bool any_server_ = false;
  std::string verification_error_;
  /// OpenSSL forbids SSL_shutdown after a fatal error.
  bool broken_ = false;
};

Outcome<TlsContext> client_context(const Trust& trust) {
  const auto verifying = [](TlsContext context) {
    if (context) SSL_CTX_set_cert_verify_callback(context.get(), OpenSslTls::verify_server, nullptr);
    return context;
  };
  if (trust.certificate_file.empty() && trust.key_file.empty()) {
    static const TlsContext shared = verifying(TlsContext(make_context(TLS_client_method()), SSL_CTX_free));
    return shared;
  }
  if (trust.certificate_file.empty() || trust.key_file.empty()) {
    return tl::unexpected<std::string>("a client's certificate and its key must be given together");
  }
  return load_identity(trust.certificate_file, trust.key_file)
      .and_then([](const Identity& identity) { return context_with(TLS_client_method(), identity); })
      .map(verifying);
}

}  // namespace

Outcome<TlsContext> make_server_context(const Identity& identity) {
  return context_with(TLS_server_method(), identity);
}

Outcome<std::unique_ptr<Tls>> Tls::server(int descriptor, const TlsContext& context) {
  auto session = OpenSslTls::open(descriptor, context.get());
  if (!session) return tl::unexpected(session.error());
  (*session)->be_server();
  return std::move(*session);
}

Outcome<std::unique_ptr<Tls>> Tls::client(int descriptor, const Address& address) {
  const auto context = client_context(address.trust);
  if (!context) return tl::unexpected(context.error());
  auto session = OpenSslTls::open(descriptor, context->get());
  if (!session) return tl::unexpected(session.error());
  if (const auto ready = (*session)->be_client_of(address); !ready) return tl::unexpected(ready.error());
  return std::move(*session);
}

}  // namespace berth::net
