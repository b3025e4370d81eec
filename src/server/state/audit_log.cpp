#include "server/state/audit_log.h"

#include <spdlog/spdlog.h>

namespace berth {
namespace {

constexpr std::size_t kMostChangesAudited = 100'000;
constexpr std::size_t kMostRefusalsAudited = 10'000;
/// Each costs a write, and anyone can send a request that is refused.
constexpr int kMostRefusalsAMinute = 60;

void log_entry(const AuditEntry& entry) {
  spdlog::info("{} from {}: {}: {}{}{}", entry.token.empty() ? "an unknown token" : "the token " + entry.token,
               entry.address, entry.action, name_of(entry.outcome), entry.reason.empty() ? "" : ": ", entry.reason);
}

}  // namespace

AuditLog::AuditLog(Stored& stored)
    : parts_{Part{AuditPart::Changes,
                  BoundedLog<AuditEntry>(std::move(stored.audit[AuditPart::Changes]), kMostChangesAudited)},
             Part{AuditPart::Refusals,
                  BoundedLog<AuditEntry>(std::move(stored.audit[AuditPart::Refusals]), kMostRefusalsAudited)}} {}

bool AuditLog::add(AuditEntry entry) {
  const bool is_change = entry.outcome == AuditOutcome::Done;
  if (!is_change) {
    if (const std::int64_t minute = entry.at.time_since_epoch() / 1min; std::exchange(minute_, minute) != minute)
      refusals_.clear();
    int& count = refusals_[entry.token];
    if (count == kMostRefusalsAMinute) return false;
    if (++count == kMostRefusalsAMinute) entry.reason += "; further refusals in this minute are not recorded";
    log_entry(entry);  // At once, since it is true whether or not it can be stored.
  }
  parts_.at(static_cast<std::size_t>(is_change ? AuditPart::Changes : AuditPart::Refusals))
      .unstored.push_back(std::move(entry));
  return true;
}

bool AuditLog::has_unstored() const {
  return std::ranges::any_of(parts_, [](const Part& part) { return !part.unstored.empty(); });
}

void AuditLog::stage(Batch& batch, Time now, Duration keep) {
  for (Part& part : parts_) {
    part.log.keep_for(keep);
    part.log.stage(batch, part.unstored, now, part.name);
  }
}

void AuditLog::finish(bool stored, Time now) {
  for (Part& part : parts_) {
    std::vector<AuditEntry> entries = std::exchange(part.unstored, {});
    if (!stored) continue;
    if (part.name == AuditPart::Changes) std::ranges::for_each(entries, log_entry);
    part.log.append(std::move(entries), now);
  }
}

std::vector<const AuditEntry*> AuditLog::since(Time time) const {
  std::vector<const AuditEntry*> entries;
  for (const Part& part : parts_) {
    for (const AuditEntry& entry : part.log.entries()) {
      if (entry.at >= time) entries.push_back(&entry);
    }
  }
  std::ranges::stable_sort(entries, {}, &AuditEntry::at);
  std::ranges::reverse(entries);
  return entries;
}

}  // namespace berth
