#include "agent/drivers/container/attached_exec.h"

#include <boost/endian/conversion.hpp>
#include <sys/socket.h>
#include <sys/un.h>

#include <random>

#include "agent/drivers/container/kernel_view.h"
#include "os/system_error.h"

namespace berth::agent {
namespace {

/// An engine may close the stream a moment before it knows the status, and answer a moment before the command runs.
constexpr Duration kEngineLag = 100ms;
constexpr int kMostInspections = 100;
constexpr std::string_view kEndOfHead = "\r\n\r\n";

Result<Descriptor> connect_to(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return cannot("connect to", path);
  return connection;
}

}  // namespace

AttachedExec::AttachedExec(const Engine& engine, api::Container container, const Launch& launch, bool tty,
                           Events events)
    : engine_(engine),
      container_(std::move(container)),
      tty_(tty),
      events_(std::move(events)),
      mark_(fmt::format("BERTH_EXEC={:08x}", std::random_device()())),
      timer_(engine.loop()) {
  call_ = engine_.ask(api::create_attached_exec(container_.name, launch.command, {mark_}, tty),
                      [this](const Reply& reply) { start(reply); });
}

AttachedExec::~AttachedExec() {
  if (may_be_running_) kill_command(container_, 0, mark_);
}

void AttachedExec::start(const Reply& created) {
  if (!created) return finish(invalid("{}", created.error()));
  id_ = api::id_in(created->body);
  if (id_.empty()) return finish(invalid("{}", api::message_in(*created)));
  Result<Descriptor> connection = connect_to(engine_.options().socket);
  if (!connection) return finish(propagate(connection));
  may_be_running_ = true;
  writer_.emplace(engine_.loop(), duplicate(*connection), [this](std::size_t bytes) {
    if (is_streaming_) events_.on_input_taken(bytes);
  });
  reader_.emplace(
      engine_.loop(), std::move(*connection), [this](std::string_view bytes) { on_data(bytes); },
      [this] { inspect(kMostInspections); });
  const std::string body = fmt::format(R"({{"Detach":false,"Tty":{}}})", tty_);
  writer_->write(
      fmt::format("POST {} HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade, close\r\nUpgrade: tcp\r\n"
                  "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
                  net::target_of(engine_.versioned({.path = {"exec", id_, "start"}})), body.size(), body));
}

void AttachedExec::on_data(std::string_view bytes) {
  received_ += bytes;
  if (!is_streaming_) on_head();
  if (!is_streaming_) return;
  if (tty_) return events_.on_output(std::exchange(received_, {}));
  pass_on_frames();
}

void AttachedExec::on_head() {
  const std::size_t end = received_.find(kEndOfHead);
  if (end == std::string::npos || !(received_.starts_with("HTTP/1.1 101") || received_.starts_with("HTTP/1.1 200")))
    return;
  received_.erase(0, end + kEndOfHead.size());
  is_streaming_ = true;
  write(std::exchange(early_input_, {}));
  if (input_closed_) close_input();
  send_size();
  timer_.set(3 * kEngineLag, [this] { send_size(); });
}

void AttachedExec::pass_on_frames() {
  constexpr std::size_t kHeaderBytes = 8;
  std::string_view rest = received_;
  while (rest.size() >= kHeaderBytes) {
    const std::size_t size = boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(rest.data()) + 4);
    if (rest.size() < kHeaderBytes + size) break;
    (rest.front() == STDOUT_FILENO ? events_.on_output : events_.on_errors)(rest.substr(kHeaderBytes, size));
    rest.remove_prefix(kHeaderBytes + size);
  }
  received_.erase(0, received_.size() - rest.size());
}

void AttachedExec::write(std::string_view input) {
  if (is_streaming_) return writer_->write(input);
  early_input_ += input;
}

void AttachedExec::close_input() {
  input_closed_ = true;
  if (is_streaming_) tty_ ? writer_->write(kEndOfInput) : writer_->close();
}

void AttachedExec::resize(int rows, int columns) {
  rows_ = rows;
  columns_ = columns;
  if (is_streaming_) send_size();
}

void AttachedExec::send_size() {
  if (!tty_ || rows_ == 0) return;
  resize_call_ = engine_.ask({.method = "POST",
                              .path = {"exec", id_, "resize"},
                              .query = {{"h", std::to_string(rows_)}, {"w", std::to_string(columns_)}}},
                             [](const Reply& /*any*/) {});
}

void AttachedExec::set_paused(bool paused) {
  if (reader_) reader_->set_paused(paused);
}

void AttachedExec::inspect(int tries_left) {
  if (!is_streaming_) {
    const std::string body = received_.substr(std::min(received_.find('{'), received_.size()));
    return finish(invalid("{}", api::message_in({.status = 500, .body = body.substr(0, body.rfind('}') + 1)})));
  }
  call_ = engine_.ask({.path = {"exec", id_, "json"}}, [this, tries_left](const Reply& reply) {
    if (const auto status = reply ? api::exec_status_in(reply->body) : std::nullopt) return finish(*status);
    if (tries_left == 0 || !reply || reply->status != 200)
      return finish(invalid("the container engine did not say how the command ended"));
    timer_.set(kEngineLag, [this, tries_left] { inspect(tries_left - 1); });
  });
}

void AttachedExec::finish(const Result<int>& status) { std::exchange(events_.on_end, nullptr)(status); }

}  // namespace berth::agent
