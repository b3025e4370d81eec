#include "net/internal/transport.h"

#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <sys/socket.h>

#include <array>

namespace berth::net {
namespace {

using Wait = IoResult::Wait;

/// Interprets the result of a system call that was asked to read or write at least one byte.
IoResult outcome_of(ssize_t result, Wait wait) {
  if (result > 0) return {.bytes = static_cast<std::size_t>(result)};
  if (result == 0) return {.failure = asio::error::eof};
  if (errno == EAGAIN) return {.wait = wait};
  return {.failure = {errno, boost::system::system_category()}};
}

IoResult write_plain(int descriptor, const Transport::Pieces& pieces) {
  boost::container::static_vector<iovec, Transport::Pieces::static_capacity> parts;
  for (const asio::const_buffer& piece : pieces) parts.push_back({const_cast<void*>(piece.data()), piece.size()});
  const msghdr message{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  return outcome_of(sendmsg(descriptor, &message, MSG_NOSIGNAL), Wait::ToWrite);
}

/// Small pieces are joined, since each write makes a record and a packet.
IoResult write_secure(Tls& tls, const Transport::Pieces& pieces) {
  if (pieces.size() == 1 || pieces.front().size() >= Tls::kRecordBytes) {
    return tls.write({static_cast<const char*>(pieces.front().data()), pieces.front().size()});
  }
  std::array<char, Tls::kRecordBytes> record;
  return tls.write({record.data(), asio::buffer_copy(asio::buffer(record), pieces)});
}

}  // namespace

struct Transport::State : std::enable_shared_from_this<State> {
  explicit State(Loop& loop) : socket(loop.impl().io.get_executor()) {}

  /// Tries now, and again each time that the socket is ready, until there is nothing to wait for.
  template <class Attempt>
  void run(Attempt attempt, Completion done, bool on_own_turn = false) {
    const IoResult outcome = socket.is_open() ? attempt(*this) : IoResult{.failure = asio::error::operation_aborted};
    if (outcome.wait != Wait::None) {
      socket.async_wait(outcome.wait == Wait::ToRead ? socket.wait_read : socket.wait_write,
                        [self = shared_from_this(), attempt, done = std::move(done)](Failure failure) mutable {
                          failure ? done(failure, 0) : self->run(attempt, std::move(done), /*on_own_turn=*/true);
                        });
    } else if (on_own_turn) {
      done(outcome.failure, outcome.bytes);
    } else {
      complete_later(outcome, std::move(done));
    }
  }

  void complete_later(const IoResult& outcome, Completion done) {
    asio::post(socket.get_executor(), [outcome, done = std::move(done)] { done(outcome.failure, outcome.bytes); });
  }

  IoResult read(asio::mutable_buffer space) {
    if (space.size() == 0) return {};
    if (tls) return tls->read({static_cast<char*>(space.data()), space.size()});
    return outcome_of(recv(socket.native_handle(), space.data(), space.size(), 0), Wait::ToRead);
  }

  IoResult write(const Pieces& pieces) {
    if (pieces.empty()) return {};
    return tls ? write_secure(*tls, pieces) : write_plain(socket.native_handle(), pieces);
  }

  /// Reads the raw socket, and only once in each turn of the loop, so that a flood costs no decryption and starves
  /// nothing.
  IoResult discard() {
    std::array<char, 64 << 10> bin;
    const IoResult outcome = outcome_of(recv(socket.native_handle(), bin.data(), bin.size(), 0), Wait::ToRead);
    if (outcome.failure == asio::error::eof) return {};
    return outcome.failure ? outcome : IoResult{.wait = Wait::ToRead};
  }

  asio::posix::basic_stream_descriptor<executor_type> socket;
  std::unique_ptr<Tls> tls;
};

Transport::Transport(Loop& loop, int descriptor) : state_(std::make_shared<State>(loop)) {
  Failure failure;
  if (state_->socket.assign(descriptor, failure)) ::close(descriptor);
}

Transport::~Transport() { close(); }

int Transport::descriptor() const { return state_->socket.native_handle(); }

bool Transport::is_open() const { return state_ && state_->socket.is_open(); }

void Transport::close() {
  Failure ignored;
  if (state_) state_->socket.close(ignored);
}

void Transport::peek(char& first, Completion done) {
  state_->run(
      [&first](State& state) {
        return outcome_of(recv(state.socket.native_handle(), &first, 1, MSG_PEEK), Wait::ToRead);
      },
      std::move(done));
}

void Transport::secure(std::unique_ptr<Tls> session, Completion done) {
  state_->tls = std::move(session);
  state_->run([](State& state) { return state.tls->shake_hands(); }, std::move(done));
}

const Tls* Transport::tls() const { return state_->tls.get(); }

void Transport::read(asio::mutable_buffer space, Completion done) {
  state_->run([space](State& state) { return state.read(space); }, std::move(done));
}

void Transport::write(const Pieces& pieces, Completion done) {
  state_->run([pieces](State& state) { return state.write(pieces); }, std::move(done));
}

void Transport::end_writing() {
  if (!is_open()) return;
  if (state_->tls) state_->tls->send_close_notify();
  shutdown(descriptor(), SHUT_WR);
}

void Transport::discard_input(Completion done) {
  state_->run([](State& state) { return state.discard(); }, std::move(done));
}

bool Transport::is_quiet() {
  char byte = 0;
  return is_open() && state_->read({&byte, 1}).wait == Wait::ToRead;
}

Transport::executor_type Transport::get_executor() const noexcept { return state_->socket.get_executor(); }

}  // namespace berth::net
