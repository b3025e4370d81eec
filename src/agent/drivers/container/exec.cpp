#include "agent/drivers/container/exec.h"

#include "agent/clock.h"
#include "agent/drivers/exit_status.h"

namespace berth::agent {
namespace {

/// Extra time for a slow engine to notice that the command has ended.
constexpr Duration kCatchUp = 500ms;

}  // namespace

Exec::Exec(const Engine& engine, const std::string& container, const std::vector<std::string>& command,
           Duration time_limit, OnEnd on_end)
    : engine_(engine), time_limit_(time_limit), on_end_(std::move(on_end)), timer_(engine.loop()) {
  if (engine_.answers()) {
    call_ = engine_.ask(api::create_exec(container, command), [this](const Reply& reply) { start(reply); });
  } else {
    timer_.set({}, [this] { finish(Outcome::Lost); });
  }
}

void Exec::start(const Reply& created) {
  if (created) id_ = api::id_in(created->body);
  if (id_.empty()) return finish(Outcome::Lost);
  const auto on_head = [this](const net::Response& /*head*/) {
    timer_.set(time_limit_, [this] { inspect(/*overdue=*/true); });
    return true;
  };
  const auto done = [this](const Reply& reply) {
    if (!reply) return finish(Outcome::Lost);
    if (reply->status >= 400) return finish(Outcome::Failed, api::message_in(*reply));
    inspect(/*overdue=*/false);
  };
  output_ = engine_.call(api::start_exec(id_), {.patience = Engine::kPatience,
                                                .on_head = on_head,
                                                .on_data = [](std::string_view /*output*/) { return true; },
                                                .done = done});
}

void Exec::inspect(bool overdue) {
  timer_.cancel();
  call_ = engine_.ask({.path = {"exec", id_, "json"}}, [this, overdue](const Reply& reply) {
    if (!reply || reply->status != 200) return finish(Outcome::Lost);
    if (const std::optional<int> status = api::exec_status_in(reply->body)) {
      const Ending ending = ending_for(*status, now());
      return finish(ending.outcome, ending.reason);
    }
    if (!overdue) return finish(Outcome::Lost);
    timer_.set(kCatchUp, [this] { finish(Outcome::Failed, "it took too long"); });
  });
}

void Exec::finish(Outcome outcome, std::string reason) {
  std::exchange(on_end_, nullptr)({outcome, std::move(reason), now()});
}

}  // namespace berth::agent
