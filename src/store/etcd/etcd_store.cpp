#include "store/etcd/etcd_store.h"

#include <spdlog/spdlog.h>

#include <future>

#include "model/text.h"
#include "store/etcd/shelf.h"

namespace berth::etcd {
namespace {

constexpr int kLayoutVersion = 1;
const std::string kFormatKey = "format";
/// Has a key for each recent term, which names the last try that it committed.
const std::string kTerms = "terms/";
constexpr std::size_t kTermsKept = 100;
/// The log is folded into a new base once it outweighs both this and the old one.
constexpr std::size_t kLightestFolded = 4 << 20;
constexpr Duration kDecidePatience = 2s;
constexpr Duration kSettleFor = 6s;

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
        shelf_(settings, term_),
        folding_shelf_(settings, term_) {}

  Result<> begin() {
    const auto found = shelf_.run({.reads = {{kFormatKey}, Range::under(kTerms)}});
    if (!found) return propagate(found);
    if (auto known = check_format(found->found[0]); !known) return known;
    Transaction opening{.puts = {{kFormatKey, std::to_string(kLayoutVersion)}, {term_key_, committed_try_}}};
    const std::vector<Entry>& terms = found->found[1];
    if (terms.size() > kTermsKept) opening.erasures = {{kTerms, terms[terms.size() - kTermsKept].key}};
    compact_to_ = found->revision;
    return shelf_.run(opening).map([](const Verdict& /*opened*/) {});
  }

  [[nodiscard]] bool is_current() const override { return term_->holds(); }

  Result<> load(const Visitor& visit) override {
    await_fold();
    auto contents = shelf_.read();
    if (!contents) return propagate(contents);
    last_commit_ = contents->commit;
    base_weight_ = contents->base_weight;
    log_weight_ = contents->log_weight;
    for (Records& records = contents->records; !records.empty(); records.erase(records.begin())) {
      if (const auto visited = visit(records.begin()->first, records.begin()->second); !visited)
        return invalid("etcd: {}", visited.error().message);
    }
    return {};
  }

  Result<> commit(std::span<const Write> writes) override {
    if (!last_commit_) {
      if (auto loaded = load([](auto, auto) { return Result<>(); }); !loaded) return loaded;
    }
    if (!term_->holds()) return not_made("this server has lost touch with etcd, or etcd has no quorum");
    Parcel parcel;
    Transaction deciding{.if_created = {{kLeaderKey, term_->revision()}}, .if_equal = {{term_key_, committed_try_}}};
    for (const Write& write : writes) {
      parcel.add(write.key, write.value ? &*write.value : nullptr);
      if (write.key == kCredentialsKey && write.value) deciding.puts = {{write.key, *write.value}};
    }
    const std::string name = next_try();
    const auto last = shelf_.stage(Shelf::key_of(kLog, *last_commit_ + 1) + name + '/', parcel.seal());
    if (!last) return not_made(last.error().message);
    // A write that is sent without a quorum may still be applied when that returns, so it could not be refused.
    if (const auto quorum = shelf_.run({.reads = {{term_key_}}}); !quorum) return not_made(quorum.error().message);

    deciding.puts.insert(deciding.puts.end(), {*last, {term_key_, name}});
    deciding.reads = {{term_key_}};
    if (auto decided = decide(deciding, name); !decided) return decided;
    committed_try_ = name;
    ++*last_commit_;
    log_weight_ += parcel.weight() + kCommitWeight;
    fold_if_due();
    return {};
  }

 private:
  std::string next_try() { return fmt::format("{}-{}", term_->revision(), ++tries_); }

  /// The transaction takes effect once at most, so it is sent until an answer shows what the term's key holds.
  Result<> decide(const Transaction& deciding, const std::string& name) {
    const auto deadline = Term::Steady::now() + kSettleFor;
    bool may_yet_apply = false;
    std::string why;
    for (; Term::Steady::now() < deadline; std::this_thread::sleep_for(50ms)) {
      auto verdict = shelf_.gateway().transact(deciding, kDecidePatience);
      const bool refused = !verdict && verdict.error().cause == Trouble::Cause::Refused;
      if (!verdict) why = verdict.error().message;
      may_yet_apply = may_yet_apply || (!verdict && verdict.error().cause == Trouble::Cause::Unanswered);
      if (refused) verdict = shelf_.gateway().transact({.reads = deciding.reads}, kDecidePatience);
      if (!verdict || verdict->found[0].empty()) continue;
      if (verdict->found[0][0].value == name) return {};
      if (refused && may_yet_apply) continue;
      if (!refused) term_->end();
      return not_made(refused ? "etcd refused it: " + why : "this server no longer leads");
    }
    term_->end();  // Whoever leads next reads what became of it.
    return fail(ErrorCode::OutcomeUnknown,
                "etcd stopped answering while the change was being stored, so it may or may not have been made; look "
                "once it is back ({})",
                why);
  }

  void fold_if_due() {
    if (folded_.valid() && folded_.wait_for(0s) == std::future_status::ready) await_fold();
    if (folded_.valid() || log_weight_ < std::max(kLightestFolded, base_weight_)) return;
    log_weight_ = 0;
    folded_ = std::async(std::launch::async,
                         [this, commit = *last_commit_, name = next_try()] { return fold(commit, name); });
  }

  /// One that failed is made up for by the next.
  void await_fold() {
    if (!folded_.valid()) return;
    const Result<std::size_t> weight = folded_.get();
    if (!weight) return spdlog::warn("the log in etcd could not be folded: {}", weight.error().message);
    base_weight_ = *weight;
  }

  /// Runs beside later commits. Returns the weight of the new base.
  Result<std::size_t> fold(std::uint64_t commit, const std::string& name) {
    Parcel parcel;
    return folding_shelf_.read(commit)
        .and_then([&](const Contents& contents) -> Result<Entry> {
          if (contents.commit != commit) return invalid("the log ends too soon");
          for (const auto& [key, value] : contents.records) parcel.add(key, &value);
          return folding_shelf_.stage(Shelf::key_of(kBase, commit) + name + '/', parcel.seal());
        })
        .and_then([&](const Entry& last) {
          return folding_shelf_.run(
              {.puts = {last},
               .erasures = {{kLog, Shelf::key_of(kLog, commit + 1)}, {kBase, Shelf::key_of(kBase, commit)}}});
        })
        .map([&](const Verdict& verdict) {
          // Only to the fold before, which leaves other users of this etcd some history.
          std::ignore = folding_shelf_.gateway().compact(std::exchange(compact_to_, verdict.revision), kDecidePatience);
          return parcel.weight();
        });
  }

  std::shared_ptr<Term> term_;
  std::string term_key_;
  Shelf shelf_;
  std::uint64_t tries_ = 0;
  std::string committed_try_ = "none";
  /// None before the first load.
  std::optional<std::uint64_t> last_commit_;
  std::size_t base_weight_ = 0;
  std::size_t log_weight_ = 0;

  /// These two are the folding thread's.
  Shelf folding_shelf_;
  Revision compact_to_ = 0;
  /// Last, so that it is waited for before the rest goes.
  std::future<Result<std::size_t>> folded_;
};

}  // namespace

Result<std::string> read_credentials(Gateway& gateway) {
  const auto read = gateway.transact({.reads = {{kFormatKey}, {kCredentialsKey}}}, kDecidePatience);
  if (!read) return fail(ErrorCode::Unavailable, "{}", read.error().message);
  return check_format(read->found[0]).map([&] { return read->found[1].empty() ? "" : read->found[1][0].value; });
}

Result<std::unique_ptr<Store>> open_store(const Settings& settings, std::shared_ptr<Term> term) {
  auto store = std::make_unique<EtcdStore>(settings, std::move(term));
  if (const auto begun = store->begin(); !begun) return propagate(begun);
  return store;
}

}  // namespace berth::etcd
