#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/audit.h"
#include "model/credentials.h"
#include "model/records.h"
#include "store/store.h"

// How a cluster's records map to the keys and values of a Store.
namespace berth {

/// The audit is two logs, so that no number of refusals can push out a change.
enum class AuditPart { Changes, Refusals };
template <>
inline constexpr auto kNames<AuditPart> = names("audit", "refusal");

/// All that a server finds in its store.
struct Stored {
  Snapshot cluster;
  /// Events and decisions are stored in rows of several, each keyed by the number of its first entry.
  std::map<std::uint64_t, std::vector<Event>> events;
  std::map<std::uint64_t, std::vector<Decision>> history;
  std::map<std::uint64_t, Tally> tallies;
  std::optional<Credentials> credentials;
  std::map<std::string, SealedSecret> secrets;
  /// In rows, as events are.
  std::map<AuditPart, std::map<std::uint64_t, std::vector<AuditEntry>>> audit;
};

/// Fails if a record cannot be decoded, or refers to one that is missing.
[[nodiscard]] Result<Stored> load_all(Store& store);
/// The same, from records that are not in a store.
[[nodiscard]] Result<Stored> load_all(std::span<const Write> records);

/// Encodes one record at a time, and passes it on. The sink must outlive it.
class RecordWriter {
 public:
  explicit RecordWriter(const WriteSink& take) : take_(take) {}
  void write(const Changes& changes);
  /// A null pod is one to delete.
  void write(PodId id, const Pod* pod);

 private:
  template <class Key, class Record>
  void write(std::string_view kind, const Key& key, const Record* record);

  const WriteSink& take_;
  std::string text_;
};

/// The writes of one commit. A null record is one to delete.
class Batch {
 public:
  void add(const Changes& changes);
  void add(const Stored& stored);
  void add(const Credentials& credentials);
  void add(const std::string& name, const SealedSecret* secret);
  /// An empty row is one to delete.
  void add(std::uint64_t number, std::span<const Event> row);
  void add(std::uint64_t number, std::span<const Decision> row);
  void add(std::uint64_t number, std::span<const AuditEntry> row, AuditPart part);
  void add(std::uint64_t number, const Tally* tally);

  [[nodiscard]] const std::vector<Write>& writes() const { return writes_; }

 private:
  template <class Record>
  void add_record(std::string key, const Record* record);

  template <class Entry>
  void add_row(std::string key, std::span<const Entry> row);

  std::vector<Write> writes_;
  /// Values are encoded here and then copied, so that each copy is allocated once, at its exact size.
  std::string scratch_;
};

}  // namespace berth
