#pragma once

#include "store/etcd/compressed_batch.h"
#include "store/etcd/election.h"

// How records are kept in etcd. `log/` has one CompressedBatch for each commit, and `base/` has a checkpoint: one batch
// with all records as of some commit. A batch is split into parts, under the keys `FOLDER/COMMIT/ATTEMPT/PART`. It
// counts only once its last part, whose key ends in `.last`, is there; so one transaction decides a change of any size.
namespace berth::etcd {

inline const std::string kLog = "log/";
inline const std::string kBase = "base/";

/// All records, as of one commit.
struct Contents {
  Records records;
  std::uint64_t commit = 0;
  /// In bytes, before compression.
  std::size_t base_size = 0;
  std::size_t log_size = 0;
};

/// Added to the log's size for each commit, to stand for the cost of its keys.
constexpr std::size_t kCommitOverhead = 4 << 10;

/// Reads and writes the log and its checkpoints for one term. Not thread-safe.
class CommitLog {
 public:
  CommitLog(const Settings& settings, std::shared_ptr<Term> term) : gateway_(settings), term_(std::move(term)) {}

  [[nodiscard]] static std::string key_of(const std::string& folder, std::uint64_t commit);
  [[nodiscard]] Gateway& gateway() { return gateway_; }

  /// Runs a transaction on condition that the term still leads, and ends the term if it does not. It retries at one
  /// member after another, so the transaction must be safe to repeat.
  [[nodiscard]] Result<TransactionResult> run(Transaction transaction);
  /// Writes all parts of a batch but the last, under keys that start with `stem`. Returns the last, for the caller to
  /// commit.
  [[nodiscard]] Result<Entry> stage(const std::string& stem, std::string_view bytes);
  /// Reads the checkpoint, and replays the log up to and including commit `last`.
  [[nodiscard]] Result<Contents> read(std::uint64_t last = UINT64_MAX);

 private:
  using OnBatch = std::function<Result<>(std::uint64_t commit, std::string_view bytes)>;

  Outcome<TransactionResult> transact_with_retries(const Transaction& transaction);
  Result<> read_batches(Range range, const OnBatch& take);

  Gateway gateway_;
  std::shared_ptr<Term> term_;
};

}  // namespace berth::etcd
