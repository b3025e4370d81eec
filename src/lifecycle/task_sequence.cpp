#include "lifecycle/task_sequence.h"

#include <span>

#include "lifecycle/programs.h"
#include "model/restart.h"
#include "model/tasks.h"

namespace berth::lifecycle {
namespace {

const PodLifecycle* find_program(const std::map<PodId, PodLifecycle>& programs, PodId id) {
  const auto found = programs.find(id);
  return found == programs.end() ? nullptr : &found->second;
}

bool runs(const PodLifecycle* program) { return program != nullptr && program->record().running; }
bool has_succeeded(const PodLifecycle* program) {
  return program != nullptr && program->status().state == PodState::Succeeded;
}
bool is_backing_off(const PodStatus& status) {
  return status.state == PodState::Restarting || status.state == PodState::CrashLoopBackoff;
}
bool runs_for_ever(const PodLifecycle& program) { return program.order().pod->restart == RestartPolicy::Always; }

TaskStatus status_of(const std::string& name, const PodLifecycle* program) {
  if (program == nullptr) return {name};
  const PodStatus& own = program->status();
  if (program->gone()) return {name, PodState::Stopped, false, own.restarts};
  const bool waits = !program->record().started && own.state == PodState::Creating;
  return {name, waits ? PodState::Pending : own.state, own.healthy, own.restarts, own.reason};
}

void add_counts(PodStatus& sum, const PodStatus& task) {
  sum.restarts += task.restarts;
  sum.crashes.total += task.crashes.total;
  sum.failed_checks += task.failed_checks;
  sum.memory_kills += task.memory_kills;
  sum.unconfirmed = sum.unconfirmed || task.unconfirmed;
}

}  // namespace

TaskSequence::TaskSequence(const std::map<PodId, PodLifecycle>& programs, PodId pod)
    : main_(programs.at(pod)),
      needs_network_(shares_network(*main_.order().pod)),
      network_(find_program(programs, program_id(pod, kNetworkHolderNumber))) {
  for (const Task& task : main_.order().pod->tasks)
    members_.push_back({task, find_program(programs, program_id(pod, members_.size() + 1))});
}

std::string TaskSequence::describe(const PodLifecycle& task) {
  const std::string& name = task.order().name;
  const PodStatus& status = task.status();
  const std::string subject = "task " + name.substr(name.find('.') + 1);
  if (!status.unpassed_check.empty()) return subject + ": " + status.unpassed_check;
  if (!status.reason.empty() && !task.stopping()) return subject + ": " + status.reason;
  if (task.stopping()) return subject + " is stopping";
  if (!task.is_up()) return subject + " is starting";
  return subject + (runs_for_ever(task) ? " is not healthy yet" : " is running");
}

bool TaskSequence::network_is_up() const { return !needs_network_ || (network_ != nullptr && network_->is_up()); }

const TaskSequence::Member* TaskSequence::first_in_the_way(std::size_t end) const {
  for (const Member& member : std::span(members_).first(end)) {
    if (member.task.when == When::After || member.task.follows_main || has_succeeded(member.program)) continue;
    // Once the main program has run, a task beside it that crashes does not keep it from starting again.
    const bool has_started = main_.record().started || (member.program != nullptr && member.program->is_up());
    if (member.task.when == When::Before || !has_started) return &member;
  }
  return nullptr;
}

bool TaskSequence::may_launch(PodId program) const {
  if (number_of(program) == kNetworkHolderNumber) return is_ending() ? next_after() != nullptr : !main_.is_held_back();
  if (!network_is_up()) return false;
  if (!is_task(program)) return first_in_the_way(members_.size()) == nullptr;
  if (number_of(program) > members_.size()) return false;
  const Member& member = members_[number_of(program) - 1];
  if (member.task.when == When::After) return is_ending() && !main_phase_runs() && next_after() == &member;
  if (is_ending() || main_.is_held_back()) return false;
  if (member.task.follows_main) return main_.is_up() || main_.finished() || is_backing_off(main_.status());
  return first_in_the_way(number_of(program) - 1) == nullptr;
}

const PodLifecycle* TaskSequence::failed_task() const {
  for (const Member& member : members_) {
    if (member.program != nullptr && member.program->status().state == PodState::Failed) return member.program;
  }
  return nullptr;
}

bool TaskSequence::is_ending() const {
  if (main_.stopping() || main_.status().state == PodState::Failed) return true;
  const auto is_done = [](const Member& member) { return !member.task.awaited || has_succeeded(member.program); };
  return main_.finished() && (failed_task() != nullptr || std::ranges::all_of(members_, is_done));
}

bool TaskSequence::main_phase_runs() const {
  return runs(&main_) || std::ranges::any_of(members_, [](const Member& member) {
           return member.task.when != When::After && runs(member.program);
         });
}

const TaskSequence::Member* TaskSequence::next_after() const {
  const auto has_run = [](const Member& member) {
    return member.program != nullptr && member.program->record().started;
  };
  if (!main_.record().started && std::ranges::none_of(members_, has_run)) return nullptr;
  // A node that cannot start them must not keep a pod for ever.
  const auto is_hopeless = [](const PodLifecycle* program) {
    return program == nullptr || program->gone() || !program->lacking_secret().empty() ||
           std::max(program->status().lost_runs, program->status().crashes.in_a_row) > kCrashesToGiveUp;
  };
  if (!network_is_up() && is_hopeless(network_)) return nullptr;
  for (const Member& member : members_) {
    if (member.task.when != When::After) continue;
    if (runs(member.program) || (!is_hopeless(member.program) && !member.program->finished())) return &member;
  }
  return nullptr;
}

std::vector<PodId> TaskSequence::to_stop() const {
  std::vector<PodId> ids;
  if (!is_ending() || runs(&main_)) return ids;
  const bool all_done = !main_phase_runs() && next_after() == nullptr;
  for (const Member& member : members_) {
    if (member.program != nullptr && !member.program->finished() && (member.task.when != When::After || all_done))
      ids.push_back(member.program->order().id);
  }
  if (all_done && network_ != nullptr) ids.push_back(network_->order().id);
  return ids;
}

bool TaskSequence::is_over() const {
  return is_ending() && !main_phase_runs() && next_after() == nullptr && !runs(network_);
}

const PodLifecycle* TaskSequence::task_to_show() const {
  if (main_.finished()) {
    for (const Member& member : members_) {
      if (runs(member.program) && (is_ending() || member.task.awaited)) return member.program;
    }
    return is_ending() && next_after() != nullptr ? next_after()->program : nullptr;
  }
  if (main_.is_held_back()) return nullptr;
  if (!network_is_up()) return network_;
  if (!runs(&main_)) {
    const Member* member = first_in_the_way(members_.size());
    return member != nullptr ? member->program : nullptr;
  }
  // A batch's work goes on whatever becomes of the tasks beside it.
  if (main_.order().kind == Kind::Batch || !main_.status().healthy) return nullptr;
  for (const Member& member : members_) {
    if (member.task.when != When::Beside || member.program == nullptr) continue;
    if (runs_for_ever(*member.program) && !member.program->status().healthy) return member.program;
  }
  return nullptr;
}

PodStatus TaskSequence::status() const {
  PodStatus sum = main_.status();
  for (const Member& member : members_) {
    sum.tasks.push_back(status_of(member.task.name, member.program));
    if (member.program == nullptr) continue;
    sum.wants_restart = sum.wants_restart || member.program->status().wants_restart;
    if (main_.order().kind != Kind::Batch || member.task.when != When::Beside)
      add_counts(sum, member.program->status());
  }
  if (network_ != nullptr) add_counts(sum, network_->status());
  if (main_.stopping()) return sum;
  if (is_over()) {
    if (const PodLifecycle* failed = failed_task(); failed != nullptr && sum.state == PodState::Succeeded) {
      sum.state = PodState::Failed;
      sum.reason = describe(*failed);
    }
    return sum;
  }
  if (main_.finished()) sum.state = PodState::Running;
  const PodLifecycle* shown = task_to_show();
  if (shown == nullptr) return sum;
  sum.healthy = false;
  sum.reason = describe(*shown);
  if (!shown->status().unpassed_check.empty()) sum.unpassed_check = sum.reason;
  if (main_.finished()) return sum;
  if (is_backing_off(shown->status())) sum.state = shown->status().state;
  sum.crashes.in_a_row = std::max(sum.crashes.in_a_row, shown->status().crashes.in_a_row);
  sum.lost_runs = std::max(sum.lost_runs, shown->status().lost_runs);
  return sum;
}

}  // namespace berth::lifecycle
