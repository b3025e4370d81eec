#include "store/layout.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <future>
#include <optional>
#include <type_traits>

#include "formats/codec/codec.h"
#include "model/text.h"
#include "store/frame.h"

namespace berth {
namespace {

/// As `for_each_table` names them.
constexpr std::string_view kPodKind = "pod";
constexpr std::string_view kRowOpening = R"({"row":[)";

/// Padded, so that keys sort as their numbers do and new records go at the end of their range.
std::string store_key(std::string_view kind, std::uint64_t number) { return fmt::format("{}/{:013}", kind, number); }
std::string store_key(std::string_view kind, const std::string& name) { return fmt::format("{}/{}", kind, name); }

/// Keys come in order, so each record goes at the end of its table.
template <class Table>
Result<> decode_entry(Table& table, typename Table::key_type key, std::string_view value) {
  return decode_into(table.try_emplace(table.end(), std::move(key))->second, value);
}

/// A row of one entry is stored bare, and a longer one as a list under `row`.
template <class Entry>
Result<> decode_row(std::vector<Entry>& row, std::string_view value) {
  if (!value.starts_with(kRowOpening)) return decode_into(row.emplace_back(), value);
  return decode<Row<Entry>>(value).map([&](Row<Entry> read) { row = std::move(read.row); });
}

/// The parts of a `store_key`.
struct KeyParts {
  std::string_view kind;
  std::string_view name;

  explicit KeyParts(std::string_view key)
      : kind(key.substr(0, key.find('/'))), name(key.substr(std::min(kind.size() + 1, key.size()))) {}
  [[nodiscard]] std::uint64_t number() const { return to_integer(name).value_or(0); }
};

Result<> decode_record(Stored& stored, std::string_view key, std::string_view value) {
  const KeyParts parts(key);
  const std::string_view kind = parts.kind;
  const std::string name(parts.name);
  const std::uint64_t number = parts.number();
  std::optional<Result<>> decoded;
  const auto decode_if_its_kind = [&]<class Table>(std::string_view table_kind, Table& table) {
    if (kind != table_kind) return;
    if constexpr (std::is_same_v<typename Table::key_type, std::string>) {
      decoded = decode_entry(table, name, value);
    } else {
      decoded = decode_entry(table, number, value);
    }
  };
  for_each_table(decode_if_its_kind, stored.cluster);
  if (decoded) return std::move(*decoded);
  if (kind == "event") return decode_row(stored.events[number], value);
  if (kind == "history") return decode_row(stored.history[number], value);
  if (const auto part = named<AuditPart>(kind)) return decode_row(stored.audit[*part][number], value);
  if (kind == "tally") return decode_entry(stored.tallies, number, value);
  if (kind == "secret") return decode_entry(stored.secrets, name, value);
  if (kind == "header") return decode_into(stored.cluster.header, value);
  if (kind == "credentials") return decode_into(stored.credentials.emplace(), value);
  return invalid("it is of no kind that this release knows");
}

Result<> naming(std::string_view key, const Result<>& decoded) {
  return decoded ? decoded : invalid("the record {} cannot be read: {}", quote(key), decoded.error().message);
}

Result<> load_record(Stored& stored, std::string_view key, std::string_view value) {
  return naming(key, decode_record(stored, key, value));
}

/// Decodes pods on a second thread, a few thousand at a time, while the store reads on. Their places in the table are
/// made on the first, since memory that one thread has taken is of no use to another once it is freed.
class PodDecoder {
 public:
  void add(Pod& pod, std::string_view key, std::string_view value) {
    constexpr std::size_t kBytesInAGroup = 1 << 20;
    filling_.pods.push_back(&pod);
    frame::append_write(filling_.writes, {key, value});
    if (filling_.writes.size() >= kBytesInAGroup) start_group();
  }

  /// Gives the first failure.
  Result<> finish() {
    start_group();
    await_group();
    return outcome_;
  }

 private:
  struct Group {
    std::vector<Pod*> pods;
    std::string writes;
  };

  void await_group() {
    if (decoded_.valid()) outcome_ = decoded_.get();
  }

  void start_group() {
    await_group();
    std::swap(filling_, decoding_);
    filling_.pods.clear();
    filling_.writes.clear();
    if (!outcome_ || decoding_.pods.empty()) return;
    decoded_ = std::async(std::launch::async, [this]() -> Result<> {
      std::string_view writes = decoding_.writes;
      for (Pod* pod : decoding_.pods) {
        const frame::WriteView write = frame::take_write(writes).value_or(frame::WriteView());
        if (auto decoded = naming(write.key, decode_into(*pod, write.value.value_or(""))); !decoded) return decoded;
      }
      return {};
    });
  }

  Group filling_;
  Group decoding_;
  Result<> outcome_;
  /// Declared last, so that its thread is joined before the other members are destroyed.
  std::future<Result<>> decoded_;
};

Result<> check_references(const Snapshot& cluster) {
  boost::unordered_flat_set<std::string, std::hash<std::string>> nodes;
  for (const auto& [name, node] : cluster.nodes) nodes.insert(name);
  auto owner = cluster.deployments.end();
  for (const auto& [id, pod] : cluster.pods) {
    // Pods with neighbouring ids are mostly of one deployment.
    if (owner == cluster.deployments.end() || owner->first != pod.deployment)
      owner = cluster.deployments.find(pod.deployment);
    const bool needs_node = pod.live() || pod.held() || pod.lost;
    if (owner == cluster.deployments.end() || !owner->second.templates.contains(pod.version) ||
        (needs_node && !nodes.contains(pod.node))) {
      return invalid("the store is damaged: the pod {} has lost its deployment or its node", pod.name());
    }
  }
  for (const auto& [id, volume] : cluster.volumes) {
    if (!cluster.nodes.contains(volume.node))
      return invalid("the store is damaged: a volume has lost its node {}", quote(volume.node));
  }
  return {};
}

}  // namespace

Result<Stored> load_all(Store& store) {
  Stored stored;
  PodDecoder decoder;
  return store
      .load([&](std::string_view key, std::string_view value) {
        const KeyParts parts(key);
        if (parts.kind != kPodKind) return decoder.finish().and_then([&] { return load_record(stored, key, value); });
        auto& pods = stored.cluster.pods;
        decoder.add(pods.try_emplace(pods.end(), parts.number())->second, key, value);
        return Result<>();
      })
      .and_then([&] { return decoder.finish(); })
      .and_then([&] { return check_references(stored.cluster); })
      .map([&] { return std::move(stored); });
}

Result<Stored> load_all(std::span<const Write> records) {
  Stored stored;
  for (const Write& record : records) {
    if (const auto loaded = load_record(stored, record.key, record.value.value_or("")); !loaded)
      return propagate(loaded);
  }
  return check_references(stored.cluster).map([&] { return std::move(stored); });
}

template <class Record>
void Batch::add_record(std::string key, const Record* record) {
  scratch_.clear();
  if (record != nullptr) encode_onto(scratch_, *record);
  writes_.push_back({std::move(key), record == nullptr ? std::nullopt : std::optional(scratch_)});
}

template <class Entry>
void Batch::add_row(std::string key, std::span<const Entry> row) {
  if (row.size() <= 1) return add_record(std::move(key), row.empty() ? nullptr : row.data());
  scratch_ = kRowOpening;
  for (const Entry& entry : row) {
    encode_onto(scratch_, entry);
    scratch_ += &entry == &row.back() ? "]}" : ",";
  }
  writes_.push_back({std::move(key), scratch_});
}

template <class Key, class Record>
void RecordWriter::write(std::string_view kind, const Key& key, const Record* record) {
  text_.clear();
  if (record != nullptr) encode_onto(text_, *record);
  take_(store_key(kind, key), record == nullptr ? std::nullopt : std::optional<std::string_view>(text_));
}

void RecordWriter::write(const Changes& changes) {
  take_("header", encode(changes.header));
  const auto write_table = [&](std::string_view kind, const auto& list) {
    for (const auto& [key, record] : list) write(kind, key, record);
  };
  for_each_table(write_table, changes);
}

void RecordWriter::write(PodId id, const Pod* pod) { write(kPodKind, id, pod); }

void Batch::add(const Changes& changes) {
  const WriteSink keep = [&](std::string_view key, std::optional<std::string_view> value) {
    writes_.push_back({std::string(key), std::optional<std::string>(value)});
  };
  RecordWriter(keep).write(changes);
}

void Batch::add(const Stored& stored) {
  Changes all{stored.cluster.header};
  const auto list = [](std::string_view /*kind*/, const auto& table, auto& changes) {
    for (const auto& [key, record] : table) changes.emplace_back(key, &record);
  };
  for_each_table(list, stored.cluster, all);
  add(all);
  const auto add_each = [&](const auto& table) {
    for (const auto& [key, record] : table) add(key, &record);
  };
  for (const auto& [number, row] : stored.events) add(number, row);
  for (const auto& [number, row] : stored.history) add(number, row);
  for (const auto& [part, rows] : stored.audit) {
    for (const auto& [number, row] : rows) add(number, row, part);
  }
  add_each(stored.tallies);
  add_each(stored.secrets);
  if (stored.credentials) add(*stored.credentials);
}

void Batch::add(const std::string& name, const SealedSecret* secret) { add_record(store_key("secret", name), secret); }
void Batch::add(const Credentials& credentials) { add_record("credentials", &credentials); }
void Batch::add(std::uint64_t number, std::span<const Event> row) { add_row(store_key("event", number), row); }
void Batch::add(std::uint64_t number, std::span<const Decision> row) { add_row(store_key("history", number), row); }
void Batch::add(std::uint64_t number, std::span<const AuditEntry> row, AuditPart part) {
  add_row(store_key(name_of(part), number), row);
}
void Batch::add(std::uint64_t number, const Tally* tally) { add_record(store_key("tally", number), tally); }

}  // namespace berth
