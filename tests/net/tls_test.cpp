#include <fcntl.h>
#include <openssl/ssl.h>

#include "http_fixture.h"
#include "net/internal/server_state.h"
#include "scripted_server.h"

namespace berth::net {
namespace {

class Secure : public Http {
 protected:
  void SetUp() override { listen_as({"localhost", "127.0.0.1"}); }

  void listen_as(const Texts& names) {
    options.identity = issue(key, names).value();
    listen();
    address.trust.fingerprint = fingerprint_of(*options.identity).value();
  }
  void trust_authority_of(const std::string& its_key) {
    address.trust = {.authority_file = scratch.write("authority", make_authority(its_key).value())};
  }
  /// What a WebSocket client is told when it does not get in: the status, or 0 for a close, and the cause.
  Response turned_away() {
    std::optional<Response> told;
    const auto client = connect_web_socket(loop, address, {},
                                           {.on_close =
                                                [&](std::string cause) {
                                                  told = {0, {}, std::move(cause)};
                                                }},
                                           [&](Response response) { told = std::move(response); });
    EXPECT_TRUE(run_until(loop, [&] { return told.has_value(); }));
    return told.value_or(Response{});
  }

  Scratch scratch;
  std::string key = make_key();
};

TEST_F(Secure, CarriesLargeBodiesBothWays) {
  options.body_limit = 16 << 20;
  listen_as({});
  std::string body;
  for (int number = 0; body.size() < 12 << 20; ++number) body += std::to_string(number);
  EXPECT_TRUE(address.url().starts_with("https://"));
  EXPECT_TRUE(ask({.method = "POST", .body = body}).value().body == '<' + body + '>');
}

TEST_F(Secure, AClientThatSendsTooMuchStillReadsTheRefusal) {
  EXPECT_EQ(ask({.method = "POST", .body = std::string(20 << 20, 'x')}).value().status, 413);
}

TEST_F(Secure, AFingerprintNeedsNoName) {
  listen_as({"elsewhere.test"});
  EXPECT_EQ(ask({}).value().status, 201);
}

TEST_F(Secure, AServerWithAnotherKeyHearsNothing) {
  handle = [](const auto&) { ADD_FAILURE(); };
  trust_authority_of(key);
  address.trust.fingerprint = std::string(64, '0');
  const auto [error, never_sent] = ask({}).error();
  EXPECT_TRUE(mentions(error, "fingerprint"));
  EXPECT_TRUE(never_sent);
  const Response refusal = turned_away();
  EXPECT_EQ(refusal.status, kWrongServer);
  EXPECT_TRUE(mentions(refusal.body, "fingerprint"));
}

TEST_F(Secure, AnEarlierAuthorityVouchesForLaterNames) {
  trust_authority_of(key);
  const Trust trust = address.trust;
  listen_as({"127.0.0.1", "localhost", "new.test"});
  address.trust = trust;
  EXPECT_EQ(ask({}).value().status, 201);
  address.host = "localhost";
  EXPECT_EQ(ask({}).value().status, 201);
}

TEST_F(Secure, AnAuthorityVouchesOnlyForTheNamesInTheCertificate) {
  listen_as({"elsewhere.test"});
  trust_authority_of(key);
  EXPECT_TRUE(mentions(ask({}).error().message, "IP address mismatch"));
  address.host = "localhost";
  EXPECT_TRUE(mentions(ask({}).error().message, "hostname mismatch"));
}

TEST_F(Secure, AnUnknownAuthorityIsNotTrusted) {
  trust_authority_of(make_key());
  EXPECT_EQ(turned_away().status, kWrongServer);
  address.trust = {};
  EXPECT_TRUE(mentions(ask({}).error().message, "not trusted"));
  address.trust.authority_file = scratch.path("gone");
  EXPECT_TRUE(mentions(ask({}).error().message, "gone: No such file"));
}

TEST_F(Secure, TakesPlainHttpOnlyFromLoopback) {
  address.tls = false;
  EXPECT_EQ(ask({}).value().status, 201);

  handle = [](const auto&) { ADD_FAILURE(); };
  int ends[2];
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  ServerState::make(loop, options).value()->serve(ends[0], "192.0.2.1");
  const RawClient stranger(ends[1]);
  stranger.say("GET / HTTP/1.1\r\n\r\n");
  const std::string heard = serve([&] { return stranger.hear(); });
  EXPECT_TRUE(heard.starts_with("HTTP/1.1 400"));
  EXPECT_TRUE(mentions(heard, "https://"));
}

TEST_F(Secure, SaysThatAServerIsPlain) {
  options.identity.reset();
  listen();
  address.tls = true;
  address.trust.fingerprint = std::string(64, '0');
  EXPECT_TRUE(mentions(ask({}).error().message, "use http://"));
  EXPECT_EQ(turned_away().status, 0);
}

TEST_F(Secure, HangsUpOnAStalledHandshake) {
  options.head_timeout = 50ms;
  listen();
  EXPECT_EQ(ask_raw("\x16\x03\x01"), "");
}

TEST_F(Secure, RefusesToListenWithAnotherKey) {
  options.identity->key = make_key();
  EXPECT_TRUE(mentions(HttpServer::listen(loop, options).error(), "cannot serve TLS"));
}

TEST_F(Secure, WritingToAReaderThatHasGoneRaisesNoSignal) {
  std::shared_ptr<Exchange> held;
  handle = [&](const auto& exchange) { held = exchange; };
  auto pending = call(loop, address, {}, {.patience = 10min});
  ASSERT_TRUE(run_until(loop, [&] { return held != nullptr; }));
  pending.reset();
  held->respond({.body = std::string(1 << 20, 'x')});
  run_for(loop, 20ms);
}

TEST_F(Secure, AWebSocketEchoesAndCloses) {
  std::shared_ptr<WebSocket> accepted;
  bool closed = false;
  handle = [&](const auto& exchange) {
    accepted = exchange->upgrade(
        {[&](std::string message) { accepted->send(std::move(message)); }, [&](const std::string&) { closed = true; }});
  };
  const Texts messages{"one", std::string(9 << 20, 'x'), "", std::string(9 << 20, 'y')};
  Texts heard;
  const auto client =
      connect_web_socket(loop, address, {}, {[&](std::string message) { heard.push_back(std::move(message)); }}, {});
  for (const std::string& message : messages) client->send(message);
  ASSERT_TRUE(run_until(loop, [&] { return heard.size() == messages.size(); }));
  EXPECT_TRUE(heard == messages);
  client->close();
  EXPECT_TRUE(run_until(loop, [&] { return closed; }));
}

/// Against a server that speaks only TLS and wants a client's certificate, as etcd can. It answers with the name that
/// it was asked for by.
class Mutual : public Secure {
 protected:
  void SetUp() override {
    Secure::SetUp();
    trust_authority_of(key);
    chain_file = scratch.write("chain", options.identity->chain);
    key_file = scratch.write("key", key);
    SSL_CTX_use_certificate_chain_file(context.get(), chain_file.c_str());
    SSL_CTX_use_PrivateKey_file(context.get(), key_file.c_str(), SSL_FILETYPE_PEM);
    SSL_CTX_load_verify_file(context.get(), address.trust.authority_file.c_str());
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    address.port = strict.address().port;
  }

  void answer(int connection) {
    SSL* ssl = SSL_new(context.get());
    SSL_set_fd(ssl, connection);
    char request[1024];
    if (SSL_accept(ssl) == 1 && SSL_read(ssl, request, sizeof request) > 0) {
      const char* name = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
      const std::string text = std::string("HTTP/1.1 200 OK\r\n\r\n") + (name != nullptr ? name : "none");
      SSL_write(ssl, text.data(), static_cast<int>(text.size()));
    }
    SSL_free(ssl);
  }

  std::string chain_file;
  std::string key_file;
  std::shared_ptr<SSL_CTX> context{SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  ScriptedServer strict{[this](int connection) { answer(connection); }};
};

TEST_F(Mutual, PresentsACertificateAndSendsNamesButNotAddresses) {
  EXPECT_TRUE(mentions(ask({}).error().message, "certificate required"));
  address.trust.certificate_file = chain_file;
  address.trust.key_file = key_file;
  EXPECT_EQ(ask({}).value().body, "none");
  address.host = "localhost";
  EXPECT_EQ(ask({}).value().body, "localhost");
}

TEST_F(Mutual, APlainClientIsToldToTryTls) {
  address.tls = false;
  EXPECT_TRUE(mentions(ask({}).error().message, "use https://"));
  EXPECT_TRUE(mentions(turned_away().body, "use https://"));
}

}  // namespace
}  // namespace berth::net
