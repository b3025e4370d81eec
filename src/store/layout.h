#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/credentials.h"
#include "model/records.h"
#include "store/store.h"

// Which record lies under which key.
namespace berth {

/// All that a server finds in its store.
struct Stored {
  Snapshot cluster;
  /// In rows, each by the number of its first entry.
  std::map<std::uint64_t, std::vector<Event>> events;
  std::map<std::uint64_t, std::vector<Decision>> history;
  std::map<std::uint64_t, Tally> tallies;
  std::optional<Credentials> credentials;
  std::map<std::string, SealedSecret> secrets;
};

[[nodiscard]] Result<Stored> load_all(Store& store);
/// The same, from records that are not in a store.
[[nodiscard]] Result<Stored> load_all(std::span<const Write> records);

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
  void add(std::uint64_t number, const Tally* tally);

  [[nodiscard]] const std::vector<Write>& writes() const { return writes_; }

 private:
  template <class Record>
  void add_record(std::string key, const Record* record);

  template <class Entry>
  void add_row(std::string key, std::span<const Entry> row);

  std::vector<Write> writes_;
  /// Copying from it gives each value just the room that it needs.
  std::string scratch_;
};

}  // namespace berth
