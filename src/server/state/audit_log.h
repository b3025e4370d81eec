#pragma once

#include <array>
#include <map>
#include <vector>

#include "model/audit.h"
#include "server/state/bounded_log.h"

namespace berth {

/// Who changed what, and who was refused. An entry is stored by the next commit, and so together with its change.
class AuditLog {
 public:
  explicit AuditLog(Stored& stored);

  /// Returns false, and keeps nothing, for a token that has had its share of refusals in this minute.
  bool add(AuditEntry entry);
  [[nodiscard]] bool has_unstored() const;
  /// Adds to the batch the writes for the new entries, and for those that are older than `keep`. Call `finish` once the
  /// batch has been stored, or has failed.
  void stage(Batch& batch, Time now, Duration keep);
  void finish(bool stored, Time now);

  /// The stored entries since that time, newest first. They are valid until the next commit.
  [[nodiscard]] std::vector<const AuditEntry*> since(Time time) const;

 private:
  struct Part {
    AuditPart name;
    BoundedLog<AuditEntry> log;
    std::vector<AuditEntry> unstored;
  };

  std::array<Part, kNames<AuditPart>.size()> parts_;
  std::int64_t minute_ = 0;
  /// In that minute, by the name of the token.
  std::map<std::string, int> refusals_;
};

}  // namespace berth
