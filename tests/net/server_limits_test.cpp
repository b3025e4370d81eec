#include <sys/resource.h>

#include <deque>

#include "http_fixture.h"

namespace berth::net {
namespace {

using ServerLimits = Http;

TEST_F(ServerLimits, AHeadCanBeRefusedBeforeItsBodyIsSent) {
  options.on_head = [](const Request& head) {
    return head.headers.contains("authorization") ? std::nullopt : std::optional(Response{401, {}, head.path.at(0)});
  };
  listen();
  const std::string heard = ask_raw("POST /a HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n");
  EXPECT_TRUE(heard.starts_with("HTTP/1.1 401") && heard.ends_with("\r\n\r\na")) << heard;
  EXPECT_EQ(ask({.method = "POST", .path = {"a"}, .body = std::string(1 << 20, 'x')}).value().status, 401);
  EXPECT_EQ(ask({.method = "POST", .headers = {{"authorization", "t"}}, .body = "x"}).value().body, "<x>");
  EXPECT_EQ(ask({}).value().status, 201);
}

TEST_F(ServerLimits, HeadsHaveTheirOwnPatience) {
  options.head_timeout = 200ms;
  listen();
  EXPECT_EQ(ask_raw(""), "");
  EXPECT_EQ(ask_raw("GET / HT"), "");
  EXPECT_TRUE(ask_raw("GET / HTTP/1.1\r\n\r\nGET / HT").ends_with("<>"));
}

TEST_F(ServerLimits, BodiesAndPausesOutlastThePatienceForHeads) {
  options.head_timeout = 200ms;
  listen();
  const RawClient client(address);
  client.say("POST / HTTP/1.1\r\nContent-Length: 1\r\n\r\n");
  run_for(loop, 300ms);
  client.say("a");
  EXPECT_TRUE(serve([&] { return client.hear(">"); }).ends_with("<a>"));
  run_for(loop, 300ms);
  client.say("GET / HTTP/1.1\r\n\r\n");
  EXPECT_TRUE(serve([&] { return client.hear(">"); }).ends_with("<>"));
}

TEST_F(ServerLimits, AHeadIsMeasuredHoweverItIsCutUp) {
  const RawClient client(address);
  client.say("GET / HTTP/1.1\r\na");
  for (int line = 0; line < 20; ++line) {
    run_for(loop, 2ms);
    client.say(": " + std::string(1000, 'x') + "\r\na");
  }
  client.say(": x\r\nConnection: close\r\n\r\n");
  EXPECT_TRUE(serve([&] { return client.hear(); }).starts_with("HTTP/1.1 431"));
}

TEST_F(ServerLimits, AChunkedBodyIsReadButNotAnEndlessTrailer) {
  const std::string start = "POST / HTTP/1.1\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n";
  EXPECT_TRUE(ask_raw(start + "\r\n").ends_with("<a>"));
  EXPECT_TRUE(ask_raw(start + "a: " + std::string(70'000, 'x') + "\r\n\r\n").starts_with("HTTP/1.1 431"));
}

TEST_F(ServerLimits, TheLongestIdleGivesWayToANewcomer) {
  options.most_idle = 2;
  listen();
  const RawClient first(address);
  const RawClient second(address);
  EXPECT_EQ(ask({}, 20s).value().status, 201);
  EXPECT_TRUE(first.is_cut_off());
  EXPECT_FALSE(second.is_cut_off());
}

TEST_F(ServerLimits, ABurstLargerThanTheRoomAllGetsIn) {
  options.most_idle = 4;
  listen();
  std::vector<std::shared_ptr<Exchange>> held;
  handle = [&](const auto& exchange) { held.push_back(exchange); };
  std::deque<RawClient> clients;
  while (clients.size() < 40) clients.emplace_back(address).say("GET / HTTP/1.1\r\n\r\n");
  EXPECT_TRUE(run_until(loop, [&] { return held.size() == clients.size(); }));
}

TEST_F(ServerLimits, TheLongestIdleGivesUpItsDescriptor) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "UBSan opens a pipe to check each virtual call, and this test leaves it no descriptor";
#endif
  const RawClient idle(address);
  idle.say("GET / HTTP/1.1\r\n\r\n");
  serve([&] { return idle.hear(">"); });
  const RawClient newcomer(address);
  newcomer.say("GET /new HTTP/1.1\r\n\r\n");
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const int lowest_free = dup(STDERR_FILENO);
  close(lowest_free);
  const rlimit exhausted{static_cast<rlim_t>(lowest_free), usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &exhausted);
  const bool served = run_until(loop, [&] { return seen.path == Texts{"new"}; });
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_TRUE(served);
  EXPECT_TRUE(idle.is_cut_off());
}

TEST_F(ServerLimits, AMappedPeerIsGivenAsIpv4) {
  handle = [](const auto& exchange) { exchange->respond({.body = exchange->peer()}); };
  EXPECT_EQ(ask({}).value().body, "127.0.0.1");
  options.address.host = "::ffff:127.0.0.1";
  const auto dual = HttpServer::listen(loop, options);
  if (!dual) GTEST_SKIP() << dual.error();
  address.port = (*dual)->address().port;
  EXPECT_EQ(ask({}).value().body, "127.0.0.1");
}

TEST_F(ServerLimits, AStreamCountsItsBacklogAndCanBeCutOff) {
  std::shared_ptr<Stream> stream;
  handle = [&](const auto& exchange) { stream = exchange->stream({}); };
  const RawClient client(address);
  client.say("GET / HTTP/1.1\r\n\r\n");
  ASSERT_TRUE(run_until(loop, [&] { return stream && stream->backlog() == 0; }));
  stream->write("one");
  EXPECT_GE(stream->backlog(), 3U);
  ASSERT_TRUE(run_until(loop, [&] { return stream->backlog() == 0; }));
  stream->close();
  EXPECT_FALSE(stream->is_open());
  stream.reset();
  EXPECT_TRUE(serve([&] { return client.hear(); }).ends_with("one\r\n"));
}

TEST_F(ServerLimits, AMessagePastTheLimitEndsAWebSocket) {
  std::shared_ptr<WebSocket> accepted;
  Texts heard;
  bool closed = false;
  handle = [&](const auto& exchange) {
    accepted = exchange->upgrade({[&](std::string message) { heard.push_back(std::move(message)); },
                                  [&](const std::string&) { closed = true; }, 4});
  };
  const auto client = connect_web_socket(loop, address, {}, {}, {});
  client->send("four");
  client->send("five!");
  EXPECT_TRUE(run_until(loop, [&] { return closed; }));
  EXPECT_EQ(heard, Texts{"four"});
}

}  // namespace
}  // namespace berth::net
