#pragma once

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/un.h>
#include <unistd.h>

#include <functional>
#include <thread>

#include "net/http.h"

namespace berth::net {

/// Runs a script on another thread for each connection in turn, and hangs up after it.
class ScriptedServer {
 public:
  using Script = std::function<void(int connection)>;

  /// On a port of the loopback interface, or else on a Unix socket at the path.
  explicit ScriptedServer(Script script, const std::string& path = "")
      : socket_(socket(path.empty() ? AF_INET : AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    path.empty() ? bind_loopback() : bind_path(path);
    EXPECT_EQ(listen(socket_, 8), 0);
    thread_ = std::thread([this, script = std::move(script)] {
      for (int connection = 0; (connection = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;
           close(connection)) {
        script(connection);
      }
    });
  }
  ~ScriptedServer() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;

  [[nodiscard]] const Address& address() const { return address_; }

  /// Empty if the client hangs up first.
  static std::string hear_head(int connection) {
    std::string head;
    for (char letter = 0; !head.ends_with("\r\n\r\n"); head += letter) {
      if (read(connection, &letter, 1) != 1) return {};
    }
    return head;
  }
  static void say(int connection, const std::string& text) { send(connection, text.data(), text.size(), MSG_NOSIGNAL); }
  static Script answering(const std::string& text) {
    return [text](int connection) {
      hear_head(connection);
      say(connection, text);
    };
  }

 private:
  void bind_loopback() {
    sockaddr_in name{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof name;
    EXPECT_EQ(bind(socket_, reinterpret_cast<sockaddr*>(&name), size), 0);
    getsockname(socket_, reinterpret_cast<sockaddr*>(&name), &size);
    address_ = {"127.0.0.1", ntohs(name.sin_port)};
  }
  void bind_path(const std::string& path) {
    sockaddr_un name{AF_UNIX};
    path.copy(name.sun_path, sizeof name.sun_path - 1);
    EXPECT_EQ(bind(socket_, reinterpret_cast<sockaddr*>(&name), sizeof name), 0);
    address_.socket = path;
  }

  int socket_;
  Address address_;
  std::thread thread_;
};

}  // namespace berth::net
