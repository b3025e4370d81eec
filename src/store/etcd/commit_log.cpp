#include "store/etcd/commit_log.h"

#include "model/text.h"

namespace berth::etcd {
namespace {

/// Leaves room for the rest of a transaction within etcd's limit of 1.5 MiB.
constexpr std::size_t kPartBytes = 1 << 20;
constexpr std::string_view kLastMark = ".last";
constexpr Duration kAttemptTimeout = 1500ms;
/// Long enough for etcd to choose a new leader of its own.
constexpr Duration kRetryFor = 3s;
constexpr int kLargestPage = 512;

std::string part_key(std::string_view stem, std::size_t part, bool last) {
  return fmt::format("{}{:06}{}", stem, part, last ? kLastMark : "");
}

}  // namespace

std::string CommitLog::key_of(const std::string& folder, std::uint64_t commit) {
  return fmt::format("{}{:020}/", folder, commit);
}

Outcome<TransactionResult> CommitLog::transact_with_retries(const Transaction& transaction) {
  const auto deadline = Term::Steady::now() + kRetryFor;
  for (std::size_t tries = 1;; ++tries) {
    auto result = gateway_.transact(transaction, kAttemptTimeout);
    if (result || result.error().cause == RequestError::Cause::Refused || Term::Steady::now() >= deadline ||
        !term_->holds())
      return result;
    if (tries % gateway_.members() == 0) std::this_thread::sleep_for(100ms);
  }
}

Result<TransactionResult> CommitLog::run(Transaction transaction) {
  transaction.if_created.emplace_back(kLeaderKey, term_->revision());
  auto result = transact_with_retries(transaction);
  if (!result)
    return fail(ErrorCode::Unavailable, "etcd is out of reach, full or without a quorum ({})", result.error().message);
  if (result->succeeded) return std::move(*result);
  term_->end();
  return fail(ErrorCode::Unavailable, "this server no longer leads");
}

Result<Entry> CommitLog::stage(const std::string& stem, std::string_view bytes) {
  std::size_t part = 0;
  for (; bytes.size() > kPartBytes; bytes.remove_prefix(kPartBytes)) {
    const auto put = run({.puts = {{part_key(stem, part++, false), std::string(bytes.substr(0, kPartBytes))}}});
    if (put) continue;
    // If this fails, the next checkpoint erases them.
    std::ignore = gateway_.transact({.erasures = {Range::under(stem)}}, kAttemptTimeout);
    return propagate(put);
  }
  return Entry{part_key(stem, part, true), std::string(bytes)};
}

Result<> CommitLog::read_batches(Range range, const OnBatch& take) {
  std::string stem;
  std::string bytes;
  std::size_t parts = 0;
  Result<> outcome;
  for (range.limit = 4;;) {
    const auto page = transact_with_retries({.reads = {range}});
    if (!page && page.error().exhausted && range.limit > 1) {  // Some releases cap an answer at 4 MiB.
      range.limit /= 4;
      continue;
    }
    if (!page) return fail(ErrorCode::Unavailable, "etcd cannot be read: {}", page.error().message);
    std::size_t page_bytes = 0;
    for (const Entry& entry : page->found[0]) {
      page_bytes += entry.value.size();
      if (stem.empty() || !entry.key.starts_with(stem)) {
        stem = entry.key.substr(0, entry.key.rfind('/') + 1);
        bytes.clear();
        parts = 0;
      }
      bytes += entry.value;
      if (++parts; !entry.key.ends_with(kLastMark)) continue;
      const auto commit = to_integer(split(stem, '/').at(1));
      const auto taken =
          commit && entry.key == part_key(stem, parts - 1, true) ? take(*commit, bytes) : invalid("a part is missing");
      outcome = taken ? taken : invalid("etcd: {} cannot be read: {}", quote(stem), taken.error().message);
      // A damaged checkpoint matters only if it is the latest. A delayed request can put back the last part of an older
      // one that was erased.
      if (!outcome && !stem.starts_with(kBase)) return outcome;
    }
    if (std::ssize(page->found[0]) < range.limit) return outcome;
    range.key = page->found[0].back().key + '\0';
    if (page_bytes < kPartBytes / 2 && range.limit < kLargestPage) range.limit *= 4;
  }
}

Result<Contents> CommitLog::read(std::uint64_t last) {
  Contents contents;
  const auto take_base = [&](std::uint64_t commit, std::string_view bytes) {
    contents = {.commit = commit};
    return CompressedBatch::unpack(bytes, contents.records).map([&](std::size_t raw_size) {
      contents.base_size = raw_size;
    });
  };
  const auto take_commit = [&](std::uint64_t commit, std::string_view bytes) -> Result<> {
    if (commit != ++contents.commit) return invalid("commit {} is missing before it", contents.commit);
    return CompressedBatch::unpack(bytes, contents.records).map([&](std::size_t raw_size) {
      contents.log_size += raw_size + kCommitOverhead;
    });
  };
  return read_batches(Range::under(kBase), take_base)
      .and_then([&] {
        if (contents.commit >= last) return Result<>();
        const std::string end = last == UINT64_MAX ? Range::under(kLog).end : key_of(kLog, last + 1);
        return read_batches({key_of(kLog, contents.commit + 1), end}, take_commit);
      })
      // Checks that this term still leads. A new leader's checkpoint could have erased commits while they were being
      // read.
      .and_then([&] { return run({.reads = {{kLeaderKey}}}); })
      .map([&](const TransactionResult& /*still_leading*/) { return std::move(contents); });
}

}  // namespace berth::etcd
