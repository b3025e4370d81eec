#include "script.h"

#include <algorithm>

#include "lifecycle/programs.h"
#include "model/text.h"

namespace berth::lifecycle {
namespace {

PodId program_named(const std::string& word) {
  const std::size_t dot = word.find('.');
  return program_id(std::stoull(word), dot == std::string::npos ? 0 : std::stoull(word.substr(dot + 1)));
}

std::string name_of_program(PodId id) {
  return is_task(id) ? fmt::format("{}.{}", pod_of(id), number_of(id)) : std::to_string(id);
}

}  // namespace

void ScriptTest::play(std::string_view script) {
  for (const std::string& line : split(script, '\n')) {
    const std::size_t arrow = line.find("->");
    const std::vector<std::string> input = split(line.substr(0, arrow), ' ');
    if (input.empty()) continue;
    const std::vector<PodStatus> before = node.statuses();
    reported_ = false;
    ASSERT_EQ(perform(input), arrow == std::string::npos ? "" : trim(std::string_view(line).substr(arrow + 2))) << line;
    ASSERT_TRUE(reported_ || node.statuses() == before) << "no report after: " << line;
  }
}

std::string ScriptTest::perform(const std::vector<std::string>& words) {
  const std::string& verb = words.front();
  if (verb == "status") return status_of(std::stoull(words.at(1)));
  if (verb == "assign") {
    assign(words);
  } else if (verb == "wait") {
    wait(parse_duration(words.at(1)).value());
  } else if (verb == "set_back") {
    now_ -= parse_duration(words.at(1)).value();
  } else if (verb == "new_agent") {
    replace_agent();
  } else {
    carry_out(tell_pod(verb, node.pod(program_named(words.at(1)))));
  }
  return join(std::exchange(shown_, {}), ", ");
}

Effects ScriptTest::tell_pod(const std::string& what, PodLifecycle& pod) {
  if (what == "started") return pod.on_started(now_);
  if (what == "healthy") return pod.on_healthy(now_);
  if (what == "first_pass") return pod.on_first_pass(now_);
  if (what == "check_failed") return pod.on_check_failed();
  if (what == "confirmed") return pod.on_confirmed();
  if (what == "unhealthy") return pod.on_unhealthy("unwell");
  if (what == "progress") return pod.on_progress("pulling");
  if (what == "exited") return pod.on_exited();
  return pod.on_ended({named<Outcome>(what).value(), what, now_}, now_);
}

std::string ScriptTest::status_of(PodId id) const {
  const std::vector<PodStatus> statuses = node.statuses();
  const auto status = std::ranges::find(statuses, id, &PodStatus::id);
  if (status == statuses.end()) return "absent";
  std::vector<std::string> parts{std::string(name_of(status->state))};
  if (status->healthy) parts.emplace_back("healthy");
  if (status->unconfirmed) parts.emplace_back("unconfirmed");
  if (status->failed_checks > 0) parts.push_back(counted(status->failed_checks, "failed check"));
  if (status->restarts > 0) parts.push_back(counted(status->restarts, "restart"));
  if (status->crashes.total > 0) parts.push_back(fmt::format("crash {}", status->crashes.total));
  if (!status->reason.empty()) parts.push_back(quote(status->reason));
  return join(parts, ", ");
}

void ScriptTest::assign(const std::vector<std::string>& words) {
  Assignment assignment;
  std::vector<PodId> run;
  std::vector<std::uint64_t>* list = &run;
  for (const std::string& word : std::span(words).subspan(1)) {
    if (word == "stopping" || word == "delete") {
      list = word == "stopping" ? &assignment.stopping : &assignment.delete_volumes;
    } else {
      list->push_back(std::stoull(word));
    }
  }
  for (const PodId id : run) {
    PodOrder& given = assignment.run.emplace_back(order(id));
    given.id = id;
    given.pod = std::make_shared<PodTemplate>(spec(id));
  }
  node.assign(std::move(assignment));
  reconcile();
}

void ScriptTest::wait(Duration span) {
  now_ += span;
  for (const auto& [id, due] : std::map(timers_)) {
    if (due > now_) continue;
    timers_.erase(id);
    carry_out(node.pod(id).on_timer(now_));
  }
}

void ScriptTest::replace_agent() {
  node = {};
  timers_.clear();
  for (const auto& [id, record] : stored_) carry_out(node.adopt(record, now_));
  reconcile();
}

void ScriptTest::reconcile() {
  reported_ = true;
  carry_out(node.reconcile(now_));
  carry_out(node.start_ready(now_, starts_per_turn));
}

void ScriptTest::carry_out(const Effects& effects) {
  using Do = Effect::Type;
  bool reconciles = false;
  for (const auto& [type, id, delay] : effects) {
    reconciles = reconciles || type == Do::Reconcile;
    if (type == Do::Report) reported_ = true;
    if (type >= Do::Reconcile) continue;
    if (!only_starts_and_stops || type == Do::Launch || type == Do::Terminate || type == Do::Remove)
      shown_.push_back(
          fmt::format("{} {}{}", name_of(type), name_of_program(id), type == Do::SetTimer ? " " + spell(delay) : ""));

    if (type == Do::Launch) {
      std::map<int, int> ports;
      for (const Port& port : spec(id).ports) ports[port.port] = port.host != 0 ? port.host : 20000;
      node.pod(id).on_ports_chosen(ports);
    }
    if (type == Do::Launch || type == Do::Save) stored_[id] = node.pod(id).record();
    if (type == Do::Remove) stored_.erase(id);
    if (type == Do::SetTimer) timers_[id] = now_ + delay;
    if (type == Do::CancelTimer || type == Do::Remove) timers_.erase(id);
  }
  if (reconciles) reconcile();
}

}  // namespace berth::lifecycle
