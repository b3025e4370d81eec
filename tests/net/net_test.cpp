#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "http_fixture.h"
#include "net/http_client.h"
#include "net/http_server.h"
#include "net/probe.h"

namespace berth::net {
namespace {

TEST(Address, ReadsEveryForm) {
  const std::map<std::string, std::string> urls{{"example.test", "https://example.test:6470"},
                                                {"http://example.test", "http://example.test:6470"},
                                                {"https://localhost", "https://localhost:6470"},
                                                {"http://127.0.0.1:80/", "http://127.0.0.1:80"},
                                                {"[::1]:7", "http://[::1]:7"},
                                                {":0", "https://0.0.0.0:0"}};
  for (const auto& [text, url] : urls) EXPECT_EQ(Address::parse(text, 6470).value().url(), url);
}

TEST(Address, RefusesWhatIsNotOne) {
  for (const char* text : {"", "a:65536", "a:70000", "a:", "a:b", "ftp://a", "https://", "a/b", "me@a", "::1", "a b"})
    EXPECT_FALSE(Address::parse(text, 1)) << text;
}

TEST(Address, KnowsLoopbackByItsText) {
  for (const char* host : {"localhost", "127.8.0.1", "::1"}) EXPECT_TRUE(Address{host}.is_loopback()) << host;
  for (const char* host : {"0.0.0.0", "::", "127.example.test"}) EXPECT_FALSE(Address{host}.is_loopback()) << host;
}

TEST(Timer, DropsWhatWasDueWhenCancelled) {
  Loop loop;
  Timer first(loop);
  Timer second(loop);
  first.set(0ms, [&] { second.cancel(); });
  second.set(0ms, [] { ADD_FAILURE(); });
  run_for(loop, 5ms);
}

TEST_F(Http, CarriesAnyTextInPathQueryAndBody) {
  const Request request{"POST", {"a b", "c/d", "..", "%?"}, {{"k&", "1+1 = 2"}}, {{"x-question", "why"}}, "body"};
  const Response response = ask(request).value();
  EXPECT_EQ(seen.method, "POST");
  EXPECT_EQ(seen.path, request.path);
  EXPECT_EQ(seen.query, request.query);
  EXPECT_EQ(seen.headers["x-question"], "why");
  EXPECT_EQ(response.status, 201);
  EXPECT_EQ(response.headers.at("x-answer"), "yes");
  EXPECT_EQ(response.body, "<body>");
}

TEST_F(Http, ResolvesNames) {
  address.host = "localhost";
  EXPECT_EQ(ask({}).value().status, 201);
}

TEST_F(Http, AnswersSeveralRequestsOnOneConnection) {
  const std::string heard =
      ask_raw("HEAD / HTTP/1.1\r\n\r\nPOST / HTTP/1.1\r\nConnection: close\r\nContent-Length: 1\r\n\r\nx");
  EXPECT_NE(heard.find("\r\n\r\nHTTP/1.1 201"), std::string::npos) << heard;
  EXPECT_TRUE(heard.ends_with("<x>"));
}

TEST_F(Http, InvitesABodyThatIsHeldBack) {
  serve([&] {
    const RawClient client(address);
    client.say("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
    EXPECT_EQ(client.hear("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
    client.say("hi");
    EXPECT_TRUE(client.hear(">").ends_with("<hi>"));
  });
}

TEST_F(Http, RefusesALargeBodyBeforeItIsSent) {
  EXPECT_TRUE(ask_raw("POST / HTTP/1.1\r\nContent-Length: 2000000\r\n\r\n").starts_with("HTTP/1.1 413"));
}

TEST_F(Http, AClientThatSendsTooMuchStillReadsTheRefusal) {
  const Response response = ask({.method = "POST", .body = std::string(20 << 20, 'x')}).value();
  EXPECT_EQ(response.status, 413);
  EXPECT_TRUE(response.body.ends_with("1 MiB"));
}

TEST_F(Http, RefusesMalformedAndOversizedHeads) {
  EXPECT_TRUE(ask_raw("hello\r\n\r\n").starts_with("HTTP/1.1 400"));
  EXPECT_TRUE(ask_raw("GET /%zz HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 400"));
  EXPECT_EQ(ask({.headers = {{"x-long", std::string(30'000, 'x')}}}).value().status, 431);
}

TEST_F(Http, HangsUpOnASlowBody) {
  listen(50ms);
  EXPECT_EQ(ask_raw("POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nx"), "");
}

TEST_F(Http, AnAnswerMayComeLaterThanThePatienceForRequests) {
  listen(200ms);
  Timer later(loop);
  handle = [&](const auto& exchange) { later.set(300ms, [exchange] { exchange->respond({.status = 204}); }); };
  EXPECT_EQ(ask({}).value().status, 204);
}

TEST_F(Http, FetchFailsWithoutAnAnswer) {
  std::shared_ptr<Exchange> held;
  handle = [&](const auto& exchange) { held = exchange; };
  EXPECT_TRUE(ask({}, 100ms).error().message.starts_with("no answer"));
  server.reset();
  EXPECT_TRUE(ask({}).error().message.starts_with("cannot connect"));
}

TEST_F(Http, AStreamOutlastsBothSidesPatienceAndEndsWhenDropped) {
  listen(200ms);
  Timer later(loop);
  handle = [&](const auto& exchange) {
    later.set(500ms, [stream = exchange->stream({.body = "one "})] { stream->write("two"); });
  };
  std::string heard;
  const auto on_data = [&](std::string_view piece) { return !(heard += piece).empty(); };
  EXPECT_TRUE(serve([&] { return follow(address, {}, 400ms, on_data); }));
  EXPECT_EQ(heard, "one two");
}

TEST_F(Http, AStreamNoticesThatItsReaderHasGone) {
  std::shared_ptr<Stream> stream;
  handle = [&](const auto& exchange) { stream = exchange->stream({.body = "one"}); };
  EXPECT_TRUE(serve([&] { return follow(address, {}, 10s, [](std::string_view) { return false; }); }));
  EXPECT_TRUE(run_until(loop, [&] { return !stream->is_open(); }));
}

TEST_F(Http, NamesAPortThatIsTaken) {
  EXPECT_FALSE(is_port_free(loop, address.port));
  EXPECT_TRUE(
      HttpServer::listen(loop, {.address = address}).error().starts_with("cannot listen on " + address.authority()));
}

TEST_F(Http, AcceptsAgainAfterRunningOutOfDescriptors) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "UBSan opens a pipe to check each virtual call, and this test leaves it no descriptor";
#endif
  const RawClient client(address);
  client.say("GET /later HTTP/1.1\r\n\r\n");
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  const std::clock_t before = std::clock();
  run_for(loop, 200ms);
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 20);
  EXPECT_TRUE(run_until(loop, [&] { return seen.path == Texts{"later"}; }));
}

class WebSockets : public Http {
 protected:
  WebSockets() {
    handle = [this](const auto& exchange) {
      EXPECT_TRUE(exchange->wants_web_socket());
      seen = exchange->request();
      accepted = exchange->upgrade({[this](std::string message) { accepted->send(std::move(message)); },
                                    [this](const std::string&) { ++server_closes; }});
    };
  }

  void connect() {
    client = connect_web_socket(loop, address, {.path = {"ws"}, .headers = {{"authorization", "Bearer t"}}},
                                {[this](std::string message) { heard.push_back(std::move(message)); },
                                 [this](const std::string&) { ++client_closes; }},
                                [this](Response response) { refusal = std::move(response); });
  }

  std::shared_ptr<WebSocket> accepted;
  std::shared_ptr<WebSocket> client;
  Texts heard;
  std::optional<Response> refusal;
  int server_closes = 0;
  int client_closes = 0;
};

TEST_F(WebSockets, DeliversInOrderWhatWasSentBeforeConnecting) {
  const Texts messages{"one", std::string(17 << 20, 'x'), "three"};
  connect();
  for (const std::string& message : messages) client->send(message);
  ASSERT_TRUE(run_until(loop, [&] { return heard.size() == 3; }));
  EXPECT_TRUE(heard == messages);
  EXPECT_EQ(seen.headers["authorization"], "Bearer t");
}

TEST_F(WebSockets, CloseDeliversWhatIsQueuedEvenIfDroppedAtOnce) {
  handle = [](const auto& exchange) {
    const auto socket = exchange->upgrade({});
    socket->send("goodbye");
    socket->close();
  };
  connect();
  ASSERT_TRUE(run_until(loop, [&] { return client_closes == 1; }));
  EXPECT_EQ(heard, Texts{"goodbye"});
}

TEST_F(WebSockets, DroppingOneEndTellsOnlyTheOther) {
  connect();
  client->send("ping");
  ASSERT_TRUE(run_until(loop, [&] { return !heard.empty(); }));
  client.reset();
  EXPECT_TRUE(run_until(loop, [&] { return server_closes == 1; }));
  EXPECT_EQ(client_closes, 0);
}

TEST_F(WebSockets, ARefusalComesWithItsBody) {
  handle = [](const auto& exchange) { exchange->respond({.status = 401, .body = "who are you?"}); };
  connect();
  ASSERT_TRUE(run_until(loop, [&] { return refusal.has_value(); }));
  EXPECT_EQ(refusal->status, 401);
  EXPECT_EQ(refusal->body, "who are you?");
  EXPECT_EQ(client_closes, 0);
}

TEST_F(WebSockets, AServerThatIsNotThereIsAClose) {
  server.reset();
  connect();
  EXPECT_TRUE(run_until(loop, [&] { return client_closes == 1; }));
}

TEST_F(WebSockets, NoSocketIsInherited) {
  connect();
  ASSERT_TRUE(run_until(loop, [&] { return accepted != nullptr; }));
  int sockets = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    if (descriptor <= STDERR_FILENO || !entry.is_socket()) continue;
    ++sockets;
    EXPECT_EQ(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
  }
  EXPECT_GE(sockets, 3);
}

}  // namespace
}  // namespace berth::net
