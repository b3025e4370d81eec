#include "store/etcd/etcd_store.h"

#include <spdlog/spdlog.h>

#include <future>

#include "model/text.h"
#include "store/etcd/commit_log.h"

namespace berth::etcd {
namespace {

constexpr int kLayoutVersion = 1;
const std::string kFormatKey = "format";
/// A folder with a key for each recent term, whose value names the last attempt that the term committed.
const std::string kTerms = "terms/";
constexpr std::size_t kTermsKept = 100;
/// A new checkpoint is written once the log is larger than both this and the last checkpoint.
constexpr std::size_t kLogSizeForCheckpoint = 4 << 20;
constexpr Duration kDecideTimeout = 2s;
constexpr Duration kDecideWithin = 6s;

tl::unexpected<Error> not_made(std::string_view why) {
  return fail(ErrorCode::Unavailable, "the change could not be stored, and was not made: {}", why);
}

Result<> check_format(const std::vector<Entry>& found) {
  if (found.empty() || found[0].value == std::to_string(kLayoutVersion)) return {};
  return invalid("etcd holds format {} and this release knows {}; use a later release", quote(found[0].value),
                 kLayoutVersion);
}

class EtcdStore final : public Store {
 public:
  EtcdStore(const Settings& settings, std::shared_ptr<Term> term)
      : term_(std::move(term)),
        term_key_(fmt::format("{}{:020}", kTerms, term_->revision())),
        log_(settings, term_),
        checkpoint_log_(settings, term_) {}

  Result<> begin() {
    const auto found = log_.run({.reads = {{kFormatKey}, Range::under(kTerms)}});
    if (!found) return propagate(found);
    if (auto known = check_format(found->found[0]); !known) return known;
    Transaction opening{.puts = {{kFormatKey, std::to_string(kLayoutVersion)}, {term_key_, committed_attempt_}}};
    const std::vector<Entry>& terms = found->found[1];
    if (terms.size() > kTermsKept) opening.erasures = {{kTerms, terms[terms.size() - kTermsKept].key}};
    compact_to_ = found->revision;
    return log_.run(opening).map([](const TransactionResult& /*opened*/) {});
  }

  [[nodiscard]] bool is_current() const override { return term_->holds(); }

  Result<> load(const Visitor& visit) override {
    await_checkpoint();
    auto contents = log_.read();
    if (!contents) return propagate(contents);
    last_commit_ = contents->commit;
    base_size_ = contents->base_size;
    log_size_ = contents->log_size;
    for (Records& records = contents->records; !records.empty(); records.erase(records.begin())) {
      if (const auto visited = visit(records.begin()->first, records.begin()->second); !visited)
        return invalid("etcd: {}", visited.error().message);
    }
    return {};
  }

  Result<> commit_from(const WriteSource& writes) override {
    if (!last_commit_) {
      if (auto loaded = load([](auto, auto) { return Result<>(); }); !loaded) return loaded;
    }
    if (!term_->holds()) return not_made("this server has lost touch with etcd, or etcd has no quorum");
    CompressedBatch batch;
    Transaction deciding{.if_created = {{kLeaderKey, term_->revision()}},
                         .if_equal = {{term_key_, committed_attempt_}}};
    writes([&](std::string_view key, std::optional<std::string_view> value) {
      batch.add(key, value);
      if (key == kCredentialsKey && value) deciding.puts = {{kCredentialsKey, std::string(*value)}};
    });
    const std::string name = next_attempt();
    const auto last = log_.stage(CommitLog::key_of(kLog, *last_commit_ + 1) + name + '/', batch.finish());
    if (!last) return not_made(last.error().message);
    // The quorum is checked first. A write sent without one may still be applied when it returns, so it could not be
    // reported as refused.
    if (const auto quorum = log_.run({.reads = {{term_key_}}}); !quorum) return not_made(quorum.error().message);

    deciding.puts.insert(deciding.puts.end(), {*last, {term_key_, name}});
    deciding.reads = {{term_key_}};
    if (auto decided = decide(deciding, name); !decided) return decided;
    committed_attempt_ = name;
    ++*last_commit_;
    log_size_ += batch.raw_size() + kCommitOverhead;
    checkpoint_if_due();
    return {};
  }

 private:
  std::string next_attempt() { return fmt::format("{}-{}", term_->revision(), ++attempts_); }

  /// Sends the transaction that commits the attempt `name`. Its conditions let it take effect at most once, so it is
  /// sent again until an answer shows what the term's key holds.
  Result<> decide(const Transaction& deciding, const std::string& name) {
    const auto deadline = Term::Steady::now() + kDecideWithin;
    bool may_yet_apply = false;
    std::string why;
    for (; Term::Steady::now() < deadline; std::this_thread::sleep_for(50ms)) {
      auto result = log_.gateway().transact(deciding, kDecideTimeout);
      const bool refused = !result && result.error().cause == RequestError::Cause::Refused;
      if (!result) why = result.error().message;
      may_yet_apply = may_yet_apply || (!result && result.error().cause == RequestError::Cause::Unanswered);
      if (refused) result = log_.gateway().transact({.reads = deciding.reads}, kDecideTimeout);
      if (!result || result->found[0].empty()) continue;
      if (result->found[0][0].value == name) return {};
      if (refused && may_yet_apply) continue;
      if (!refused) term_->end();
      return not_made(refused ? "etcd refused it: " + why : "this server no longer leads");
    }
    term_->end();  // The next leader will read whether it was applied.
    return fail(ErrorCode::OutcomeUnknown,
                "etcd stopped answering while the change was being stored, so it may or may not have been made; look "
                "once it is back ({})",
                why);
  }

  void checkpoint_if_due() {
    if (checkpoint_.valid() && checkpoint_.wait_for(0s) == std::future_status::ready) await_checkpoint();
    if (checkpoint_.valid() || log_size_ < std::max(kLogSizeForCheckpoint, base_size_)) return;
    log_size_ = 0;
    checkpoint_ = std::async(std::launch::async, [this, commit = *last_commit_, name = next_attempt()] {
      return write_checkpoint(commit, name);
    });
  }

  /// Waits for any checkpoint that is being written. A failure is only logged, since the next checkpoint covers the
  /// same commits.
  void await_checkpoint() {
    if (!checkpoint_.valid()) return;
    const Result<std::size_t> raw_size = checkpoint_.get();
    if (!raw_size) return spdlog::warn("the log in etcd could not be folded: {}", raw_size.error().message);
    base_size_ = *raw_size;
  }

  /// Writes a checkpoint as of that commit, and erases what it replaces. Runs on its own thread, beside later commits.
  /// Returns the checkpoint's size.
  Result<std::size_t> write_checkpoint(std::uint64_t commit, const std::string& name) {
    CompressedBatch batch;
    return checkpoint_log_.read(commit)
        .and_then([&](const Contents& contents) -> Result<Entry> {
          if (contents.commit != commit) return invalid("the log ends too soon");
          for (const auto& [key, value] : contents.records) batch.add(key, value);
          return checkpoint_log_.stage(CommitLog::key_of(kBase, commit) + name + '/', batch.finish());
        })
        .and_then([&](const Entry& last) {
          return checkpoint_log_.run(
              {.puts = {last},
               .erasures = {{kLog, CommitLog::key_of(kLog, commit + 1)}, {kBase, CommitLog::key_of(kBase, commit)}}});
        })
        .map([&](const TransactionResult& result) {
          // Compacts only up to the previous checkpoint, which leaves other users of this etcd some history.
          std::ignore = checkpoint_log_.gateway().compact(std::exchange(compact_to_, result.revision), kDecideTimeout);
          return batch.raw_size();
        });
  }

  std::shared_ptr<Term> term_;
  std::string term_key_;
  CommitLog log_;
  std::uint64_t attempts_ = 0;
  std::string committed_attempt_ = "none";
  /// None before the first load.
  std::optional<std::uint64_t> last_commit_;
  std::size_t base_size_ = 0;
  std::size_t log_size_ = 0;

  /// These two belong to the thread that writes checkpoints.
  CommitLog checkpoint_log_;
  Revision compact_to_ = 0;
  /// Declared last, so that its thread is joined before the other members are destroyed.
  std::future<Result<std::size_t>> checkpoint_;
};

}  // namespace

Result<std::string> read_credentials(Gateway& gateway) {
  const auto read = gateway.transact({.reads = {{kFormatKey}, {kCredentialsKey}}}, kDecideTimeout);
  if (!read) return fail(ErrorCode::Unavailable, "{}", read.error().message);
  return check_format(read->found[0]).map([&] { return read->found[1].empty() ? "" : read->found[1][0].value; });
}

Result<std::unique_ptr<Store>> open_store(const Settings& settings, std::shared_ptr<Term> term) {
  auto store = std::make_unique<EtcdStore>(settings, std::move(term));
  if (const auto begun = store->begin(); !begun) return propagate(begun);
  return store;
}

}  // namespace berth::etcd
