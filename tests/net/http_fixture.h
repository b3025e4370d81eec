#pragma once

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>

#include "net/http_client.h"
#include "net/http_server.h"
#include "run_until.h"

namespace berth::net {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

inline testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" does not mention \"" << part << '"';
}

/// A directory that goes with its contents.
class Scratch {
 public:
  Scratch() { EXPECT_NE(mkdtemp(directory_.data()), nullptr); }
  ~Scratch() { std::filesystem::remove_all(directory_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string path(const std::string& name) const { return directory_ + '/' + name; }
  /// Gives the file's path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(path(name)) << text;
    return path(name);
  }

 private:
  std::string directory_ = "/tmp/berth-net-XXXXXX";
};

/// A blocking client that says exactly what it is told to.
class RawClient {
 public:
  explicit RawClient(const Address& address) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval timeout{10, 0};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    const sockaddr_in target{AF_INET, htons(address.port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&target), sizeof target), 0);
  }
  explicit RawClient(int connected) : socket_(connected) {}
  ~RawClient() { close(socket_); }
  RawClient(const RawClient&) = delete;
  RawClient& operator=(const RawClient&) = delete;

  void say(const std::string& text) const { send(socket_, text.data(), text.size(), MSG_NOSIGNAL); }
  /// Until the text has come, or else until the server hangs up.
  [[nodiscard]] std::string hear(const std::string& until = "") const {
    std::string heard;
    for (char letter = 0; (until.empty() || !heard.ends_with(until)) && read(socket_, &letter, 1) == 1;)
      heard += letter;
    return heard;
  }
  /// Whether the server has hung up, with nothing left to hear. It does not wait.
  [[nodiscard]] bool is_cut_off() const {
    char letter = 0;
    const ssize_t count = recv(socket_, &letter, 1, MSG_PEEK | MSG_DONTWAIT);
    return count == 0 || (count < 0 && errno != EAGAIN);
  }

 private:
  int socket_;
};

class Http : public testing::Test {
 protected:
  void SetUp() override { listen(); }

  void listen(std::chrono::milliseconds timeout = 10min) {
    options.timeout = timeout;
    server = HttpServer::listen(loop, options).value();
    address = server->address();
  }

  /// Serves while a blocking client runs on another thread.
  template <class Client>
  auto serve(Client client) {
    auto result = std::async(std::launch::async, client);
    EXPECT_TRUE(run_until(loop, [&] { return result.wait_for(0s) == std::future_status::ready; }));
    return result.get();
  }
  CallResult ask(const Request& request, std::chrono::milliseconds timeout = 10s) {
    return serve([&] { return fetch(address, request, timeout); });
  }
  std::string ask_raw(const std::string& text) {
    return serve([&] {
      const RawClient client(address);
      client.say(text);
      std::string heard = client.hear();
      EXPECT_TRUE(client.is_cut_off());
      return heard;
    });
  }

  Loop loop;
  /// Nothing times out unless a test asks for it.
  HttpServer::Options options{.address = {"127.0.0.1", 0},
                              .body_limit = 1 << 20,
                              .on_request = [this](const auto& exchange) { handle(exchange); },
                              .refusal =
                                  [](int status, const std::string& cause) {
                                    return Response{status, {}, cause};
                                  },
                              .head_timeout = 10min};
  std::unique_ptr<HttpServer> server;
  Address address;
  Request seen;
  std::function<void(const std::shared_ptr<Exchange>&)> handle = [this](const auto& exchange) {
    seen = exchange->request();
    exchange->respond({201, {{"x-answer", "yes"}}, "<" + seen.body + ">"});
  };
};

}  // namespace berth::net
