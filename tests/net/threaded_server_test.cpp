#include "net/threaded_server.h"

#include <thread>

#include "http_fixture.h"

namespace berth::net {
namespace {

class ThreadedHttp : public testing::Test {
 protected:
  void SetUp() override {
    server = listen_on_own_thread(
                 loop,
                 {.address = {"127.0.0.1", 0},
                  .body_limit = 1 << 20,
                  .on_request = [this](const std::shared_ptr<Exchange>& arrived) { exchange = arrived; },
                  .is_urgent = [](const Request& request) { return request.path == Texts{"urgent"}; }},
                 [](const Request& request) {
                   return request.path == Texts{"quick"} ? std::optional(Response{.body = "at once"}) : std::nullopt;
                 })
                 .value();
    loop.post([this] { loop.stop(); });
    loop.run();
  }

  std::shared_ptr<Exchange> next_exchange() {
    EXPECT_TRUE(run_until(loop, [&] { return exchange != nullptr; }));
    return std::exchange(exchange, nullptr);
  }

  Loop loop;
  std::unique_ptr<HttpServer> server;
  std::shared_ptr<Exchange> exchange;
};

TEST_F(ThreadedHttp, AnswersAndSendsWhileTheLoopDoesNotRun) {
  const RawClient client(server->address());
  client.say("GET /quick HTTP/1.1\r\n\r\n");
  EXPECT_TRUE(mentions(client.hear("at once"), "at once"));
  client.say("POST /slow HTTP/1.1\r\nContent-Length: 4\r\n\r\nbody");
  const auto slow = next_exchange();
  slow->respond({.body = slow->request().body + " from " + slow->peer()});
  EXPECT_TRUE(mentions(client.hear("127.0.0.1"), "body from 127.0.0.1"));
}

TEST_F(ThreadedHttp, OnlyAnUrgentRequestIsPassedOnInTheMiddleOfOtherWork) {
  const RawClient ordinary(server->address());
  const RawClient urgent(server->address());
  ordinary.say("GET /ordinary HTTP/1.1\r\n\r\n");
  urgent.say("GET /urgent HTTP/1.1\r\n\r\n");
  for (int tries = 0; exchange == nullptr && tries < 10'000; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    loop.run_urgent(std::chrono::seconds(1));
  }
  ASSERT_NE(exchange, nullptr);
  EXPECT_EQ(std::exchange(exchange, nullptr)->request().path, Texts{"urgent"});
  EXPECT_EQ(next_exchange()->request().path, Texts{"ordinary"});
}

TEST_F(ThreadedHttp, AnExchangeThatIsDroppedClosesItsConnection) {
  const RawClient client(server->address());
  client.say("GET / HTTP/1.1\r\n\r\n");
  std::ignore = next_exchange();
  EXPECT_EQ(client.hear(), "");
  EXPECT_TRUE(client.is_cut_off());
}

TEST_F(ThreadedHttp, AStreamTellsOfItsBacklogAndOfItsReaderGoing) {
  std::optional<RawClient> client(server->address());
  client->say("GET / HTTP/1.1\r\n\r\n");
  const auto stream = next_exchange()->stream({.body = "first"});
  stream->write("second");
  EXPECT_EQ(stream->backlog(), 11);
  bool is_drained = false;
  stream->when_drained([&] { is_drained = true; });
  EXPECT_TRUE(run_until(loop, [&] { return is_drained; }));
  EXPECT_EQ(stream->backlog(), 0);
  EXPECT_TRUE(mentions(client->hear("second"), "first"));
  client.reset();
  EXPECT_TRUE(run_until(loop, [&] { return !stream->is_open(); }));
}

TEST_F(ThreadedHttp, AWebSocketKeepsTheOrderOfMessagesAndOfItsEnd) {
  Texts heard;
  Texts answers;
  const auto client = connect_web_socket(loop, server->address(), {.path = {"socket"}},
                                         {.on_message = [&](const std::string& text) { answers.push_back(text); }}, {});
  const auto note = [&](const std::string& text) { heard.push_back(text); };
  const auto socket = next_exchange()->upgrade({note, note});
  socket->send("welcome");
  EXPECT_TRUE(run_until(loop, [&] { return answers == Texts{"welcome"}; }));
  for (const char* text : {"one", "two"}) client->send(text);
  client->close();
  EXPECT_TRUE(run_until(loop, [&] { return heard.size() == 3; }));
  EXPECT_EQ(heard, (Texts{"one", "two", "the peer hung up"}));
}

TEST_F(ThreadedHttp, APeerThatRunsFarAheadOfTheLoopIsCutOff) {
  const RawClient client(server->address());
  client.say(
      "GET / HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\nConnection: upgrade\r\nSec-WebSocket-Version: 13\r\n"
      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
  int messages = 0;
  std::string cause;
  const auto socket = next_exchange()->upgrade(
      {[&](const std::string& /*text*/) { ++messages; }, [&](const std::string& why) { cause = why; }});
  EXPECT_TRUE(mentions(client.hear("\r\n\r\n"), "101"));
  const std::string mebibyte = std::string("\x81\xff\0\0\0\0\0\x10\0\0\0\0\0\0", 14) + std::string(1 << 20, 'x');
  for (int sent = 0; sent < 300; ++sent) client.say(mebibyte);
  EXPECT_TRUE(run_until(loop, [&] { return !cause.empty(); }));
  EXPECT_EQ(std::pair(messages, cause), std::pair(256, std::string("the server has too much to read")));
}

TEST_F(ThreadedHttp, AServerThatTakesNoMoreRequestsStillAnswersThoseItHas) {
  const RawClient waiting(server->address());
  waiting.say("GET / HTTP/1.1\r\n\r\n");
  const auto taken = next_exchange();
  server->stop_taking_requests();
  taken->respond({.body = "still here"});
  EXPECT_TRUE(mentions(waiting.hear("here"), "still here"));
  EXPECT_FALSE(fetch(server->address(), {.path = {"quick"}}, 10s));
}

TEST_F(ThreadedHttp, WhatWasAnsweredIsSentThoughTheServerEndsAndTheRestIsHarmless) {
  const RawClient answered(server->address());
  const RawClient left(server->address());
  left.say("GET / HTTP/1.1\r\n\r\n");
  const auto late = next_exchange();
  answered.say("GET / HTTP/1.1\r\n\r\n");
  next_exchange()->respond({.body = "last words"});
  server.reset();
  late->respond({.body = "too late"});
  EXPECT_TRUE(mentions(answered.hear("words"), "last words"));
  EXPECT_EQ(left.hear(), "");
}

}  // namespace
}  // namespace berth::net
