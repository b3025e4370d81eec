#pragma once

#include "agent/drivers/container/engine.h"
#include "agent/drivers/streams.h"

namespace berth::agent {

/// A user's command inside a running container. After the head of its response, the engine uses the connection as a
/// plain stream in both directions, which an HTTP client does not offer. So this speaks on the socket itself.
class AttachedExec final : public AttachedCommand {
 public:
  AttachedExec(const Engine& engine, api::Container container, const Launch& launch, bool tty, Events events);
  ~AttachedExec() override;

  void write(std::string_view input) override;
  void close_input() override;
  void resize(int rows, int columns) override;
  void set_paused(bool paused) override;

 private:
  void start(const Reply& created);
  void on_data(std::string_view bytes);
  void on_head();
  /// Without a terminal, each piece of output comes after a header that names its stream and gives its size.
  void pass_on_frames();
  void send_size();
  void inspect(int tries_left);
  void finish(const Result<int>& status);

  const Engine& engine_;
  api::Container container_;
  bool tty_;
  Events events_;
  /// As in Exec.
  std::string mark_;
  std::string id_;
  bool may_be_running_ = false;
  /// The response's head has been read, and was no refusal.
  bool is_streaming_ = false;
  std::string received_;
  /// What was given before it was streaming.
  std::string early_input_;
  bool input_closed_ = false;
  int rows_ = 0;
  int columns_ = 0;
  std::optional<StreamReader> reader_;
  std::optional<StreamWriter> writer_;
  net::Timer timer_;
  std::unique_ptr<net::Pending> call_;
  std::unique_ptr<net::Pending> resize_call_;
};

}  // namespace berth::agent
