#include <atomic>
#include <semaphore>

#include "http_fixture.h"
#include "scripted_server.h"

namespace berth::net {
namespace {

const std::string kSized = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nab";
const std::string kChunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n";
const std::string kUntilClose = "HTTP/1.1 200 OK\r\n\r\nab";

class Calls : public testing::Test {
 protected:
  /// Calls a server on a Unix socket that gives the answer. What is passed on goes to `streamed`.
  CallResult hear(const std::string& answer, std::function<bool(const Response&)> on_head = {}) {
    const Scratch scratch;
    const ScriptedServer server(ScriptedServer::answering(answer), scratch.path("socket"));
    streamed.clear();
    std::optional<CallResult> result;
    const auto pending =
        call(loop, server.address(), {},
             {10min, std::move(on_head), [&](std::string_view piece) { return !(streamed += piece).empty(); },
              [&](CallResult outcome) { result = std::move(outcome); }});
    EXPECT_TRUE(run_until(loop, [&] { return result.has_value(); }));
    return result.value();
  }

  Loop loop;
  std::string streamed;
};

TEST_F(Calls, StreamsOrGathersEveryKindOfBody) {
  for (const std::string& answer : {kSized, kChunked, kUntilClose, "HTTP/1.1 100 Continue\r\n\r\n" + kSized}) {
    EXPECT_EQ(hear(answer).value().body, "");
    EXPECT_EQ(streamed, "ab");
    EXPECT_EQ(hear(answer, [](const Response& head) { return head.status != 200; }).value().body, "ab");
    EXPECT_EQ(streamed, "");
  }
}

TEST_F(Calls, GathersTheBodyOfAnError) {
  EXPECT_EQ(hear("HTTP/1.1 404 Not Found\r\n\r\nno", [](const Response&) { return true; }).value().body, "no");
}

TEST_F(Calls, ABodyThatIsCutShortFailsAfterWhatCame) {
  for (const char* answer : {"HTTP/1.1 200 OK\r\nContent-Length: 900000000000000\r\n\r\na",
                             "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n"}) {
    EXPECT_FALSE(hear(answer).error().never_sent);
    EXPECT_EQ(streamed, "a");
  }
}

TEST_F(Calls, AnyCallbackMayDestroyTheCall) {
  const ScriptedServer server(ScriptedServer::answering(kChunked));
  for (int last = 1; last <= 3; ++last) {
    int calls = 0;
    std::unique_ptr<Pending> pending;
    const auto count = [&](const auto&) {
      if (++calls == last) pending.reset();
      return true;
    };
    pending = call(loop, server.address(), {}, {10min, count, count, count});
    EXPECT_TRUE(run_until(loop, [&] { return pending == nullptr; }));
    run_for(loop, 5ms);
    EXPECT_EQ(calls, last);
  }
}

TEST(UnixSocket, IsCalledLocalhost) {
  const Scratch scratch;
  const ScriptedServer server(
      [](int connection) { ScriptedServer::say(connection, kUntilClose + ScriptedServer::hear_head(connection)); },
      scratch.path("socket"));
  EXPECT_EQ(server.address().url(), "unix://" + scratch.path("socket"));
  EXPECT_TRUE(mentions(fetch(server.address(), {}, 10s).value().body, "Host: localhost\r\n"));
}

TEST(UnixSocket, ThatIsNotThereWasSentNothing) {
  const Scratch scratch;
  for (const std::string& name : {std::string("gone"), std::string(200, 'x')}) {
    EXPECT_TRUE(fetch({.socket = scratch.path(name)}, {}, 10s).error().never_sent);
  }
}

TEST(Caller, KeepsItsConnectionAcrossThreads) {
  std::atomic<int> connections = 0;
  const ScriptedServer server([&](int connection) {
    ++connections;
    while (!ScriptedServer::hear_head(connection).empty()) ScriptedServer::say(connection, kChunked);
  });
  Caller caller(server.address());
  const auto ask = [&] { return caller.fetch({}, 10s).value().body; };
  EXPECT_EQ(ask(), "ab");
  EXPECT_EQ(std::async(std::launch::async, ask).get(), "ab");
  EXPECT_EQ(connections, 1);
}

TEST(Caller, ReconnectsWhenTheIdleConnectionWasClosed) {
  const Scratch scratch;
  std::counting_semaphore<> closed(0);
  const ScriptedServer server(
      [&](int connection) {
        ScriptedServer::answering(kSized)(connection);
        shutdown(connection, SHUT_RDWR);
        closed.release();
      },
      scratch.path("socket"));
  Caller caller(server.address());
  for (int turn = 0; turn < 2; ++turn) {
    ASSERT_EQ(caller.fetch({}, 10s).value().body, "ab");
    closed.acquire();
  }
}

TEST(Caller, NeverSendsARequestTwice) {
  std::atomic<int> requests = 0;
  const ScriptedServer server([&](int connection) {
    while (!ScriptedServer::hear_head(connection).empty() && ++requests != 2) ScriptedServer::say(connection, kSized);
  });
  Caller caller(server.address());
  EXPECT_TRUE(caller.fetch({}, 10s));
  EXPECT_FALSE(caller.fetch({}, 10s).error().never_sent);
  EXPECT_EQ(requests, 2);
  EXPECT_TRUE(caller.fetch({}, 10s));
}

TEST(Caller, DoesNotTakeALateAnswerForTheNext) {
  std::counting_semaphore<> given_up(0);
  const ScriptedServer server([&](int connection) {
    const bool slow = ScriptedServer::hear_head(connection).starts_with("GET /slow");
    if (slow) given_up.acquire();
    ScriptedServer::say(connection, slow ? "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nlate" : kSized);
  });
  Caller caller(server.address());
  EXPECT_FALSE(caller.fetch({.path = {"slow"}}, 50ms));
  given_up.release();
  EXPECT_EQ(caller.fetch({}, 10s).value().body, "ab");
}

}  // namespace
}  // namespace berth::net
