#pragma once

#include "store/etcd/election.h"
#include "store/etcd/parcel.h"

// How parcels lie in etcd. `log/` has one for each commit, and `base/` one with all records as of some commit. A key
// goes on with the number of the commit, a name for the try at writing it, and the number of the part. A parcel counts
// once its last part is there, which is marked; so one transaction decides a change of any size.
namespace berth::etcd {

inline const std::string kLog = "log/";
inline const std::string kBase = "base/";

/// All records, as of one commit.
struct Contents {
  Records records;
  std::uint64_t commit = 0;
  std::size_t base_weight = 0;
  std::size_t log_weight = 0;
};

/// What a commit adds to the weight of the log besides its bytes, for the cost of its keys.
constexpr std::size_t kCommitWeight = 4 << 10;

/// Reads and writes for one term. Not thread-safe.
class Shelf {
 public:
  Shelf(const Settings& settings, std::shared_ptr<Term> term) : gateway_(settings), term_(std::move(term)) {}

  [[nodiscard]] static std::string key_of(const std::string& folder, std::uint64_t commit);
  [[nodiscard]] Gateway& gateway() { return gateway_; }

  /// Runs a transaction that may safely be repeated, if the term still leads, at one member after another. It ends the
  /// term on finding that it does not lead.
  [[nodiscard]] Result<Verdict> run(Transaction transaction);
  /// Writes all parts of a parcel but the last, which it returns.
  [[nodiscard]] Result<Entry> stage(const std::string& stem, std::string_view bytes);
  /// Up to and including that commit.
  [[nodiscard]] Result<Contents> read(std::uint64_t last = UINT64_MAX);

 private:
  using OnParcel = std::function<Result<>(std::uint64_t commit, std::string_view bytes)>;

  Attempt<Verdict> insist(const Transaction& transaction);
  Result<> read_parcels(Range range, const OnParcel& take);

  Gateway gateway_;
  std::shared_ptr<Term> term_;
};

}  // namespace berth::etcd
