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

  /// Every key that starts with the text, which ends in a slash.
  [[nodiscard]] static Range under(const std::string& folder) {
    return {folder, folder.substr(0, folder.size() - 1) + '0'};
  }
};

struct Transaction {
  /// The key was created at that revision. 0 means that it is absent.
  std::vector<std::pair<std::string, Revision>> if_created;
  std::vector<std::pair<std::string, std::string>> if_equal;
  /// Only where every condition holds.
  std::vector<Entry> puts;
  std::vector<Range> erasures;
  /// Whether or not they do, and after the changes.
  std::vector<Range> reads;
};

struct Verdict {
  bool succeeded = false;
  Revision revision = 0;
  /// For each of the reads.
  std::vector<std::vector<Entry>> found;
};

struct Trouble {
  enum class Cause {
    /// No member saw the request.
    Unsent,
    /// A member answered that it is done with it. Where that was for want of space, it may have been applied.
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
using Attempt = tl::expected<T, Trouble>;

/// Each call blocks, and is one try at one member. After trouble, the next goes to another. Not thread-safe.
class Gateway {
 public:
  explicit Gateway(const Settings& settings);

  [[nodiscard]] std::size_t members() const { return callers_.size(); }
  /// Its reads are linearisable, so that an answer shows that there is a quorum.
  [[nodiscard]] Attempt<Verdict> transact(const Transaction& transaction, Duration patience);
  /// Returns the lease, and how long it lasts, which may be longer than was asked.
  [[nodiscard]] Attempt<std::pair<LeaseId, Duration>> grant(Duration life, Duration patience);
  /// Returns false where it has expired.
  [[nodiscard]] Attempt<bool> renew(LeaseId lease, Duration patience);
  Attempt<void> revoke(LeaseId lease, Duration patience);
  /// Has etcd forget its history before the revision.
  Attempt<void> compact(Revision revision, Duration patience);

 private:
  /// Returns the body of a success.
  Attempt<std::string> post(const char* path, std::string body, Duration patience);

  std::string prefix_;

  std::vector<net::Caller> callers_;
  std::size_t current_ = 0;
};

}  // namespace berth::etcd
