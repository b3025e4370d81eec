#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/time.h"
#include "net/http_client.h"
#include "store/etcd/settings.h"

// The part of etcd's API that Berth uses, through the JSON gateway. Keys here are without the prefix.
namespace berth::etcd {

using LeaseId = std::int64_t;
using Revision = std::int64_t;

struct Entry {
  std::string key;
  std::string value;
  Revision created = 0;
  LeaseId lease = 0;
};

/// The keys from `key` up to but not including `end`; only `key` where `end` is empty.
struct Range {
  std::string key;
  std::string end;
  /// 0 is no limit.
  int limit = 0;

  /// Every key that starts with `folder`, which must end in a slash.
  [[nodiscard]] static Range under(const std::string& folder) {
    return {folder, folder.substr(0, folder.size() - 1) + '0'};
  }
};

struct Transaction {
  /// Conditions: the key was created at that revision (0 means that it is absent), or has that value.
  std::vector<std::pair<std::string, Revision>> if_created;
  std::vector<std::pair<std::string, std::string>> if_equal;
  /// Applied only if every condition holds.
  std::vector<Entry> puts;
  std::vector<Range> erasures;
  /// Read whether or not the conditions hold, and after any changes.
  std::vector<Range> reads;
};

struct TransactionResult {
  bool succeeded = false;
  Revision revision = 0;
  /// The entries that each of the transaction's reads found.
  std::vector<std::vector<Entry>> found;
};

struct RequestError {
  enum class Cause {
    /// No member saw the request.
    Unsent,
    /// A member rejected it, and will do no more with it. If that was for lack of space, it may have been applied all
    /// the same.
    Refused,
    /// It may have been applied, or may yet be.
    Unanswered,
  };
  Cause cause = Cause::Unsent;
  std::string message;
  /// The request or its answer was too large, or etcd is full.
  bool exhausted = false;
};

template <class T>
using Outcome = tl::expected<T, RequestError>;

/// A client of etcd. Each call blocks, and makes one attempt at one member. After an error, the next call goes to the
/// next member. Not thread-safe.
class Gateway {
 public:
  explicit Gateway(const Settings& settings);

  [[nodiscard]] std::size_t members() const { return callers_.size(); }
  /// Its reads are linearisable, so that an answer shows that there is a quorum.
  [[nodiscard]] Outcome<TransactionResult> transact(const Transaction& transaction, Duration timeout);
  /// Returns the lease, and how long it lasts, which may be longer than was asked.
  [[nodiscard]] Outcome<std::pair<LeaseId, Duration>> grant(Duration life, Duration timeout);
  /// Keeps the lease alive. Returns false if it has already expired.
  [[nodiscard]] Outcome<bool> renew(LeaseId lease, Duration timeout);
  Outcome<void> revoke(LeaseId lease, Duration timeout);
  /// Has etcd forget its history before the revision.
  Outcome<void> compact(Revision revision, Duration timeout);

 private:
  /// Returns the body of a success.
  Outcome<std::string> post(const char* path, std::string body, Duration timeout);

  std::string prefix_;

  std::vector<net::Caller> callers_;
  std::size_t current_ = 0;
};

}  // namespace berth::etcd
