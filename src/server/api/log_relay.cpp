#include "server/api/log_relay.h"

#include "control/requests/lookup.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kMostReaders = 1000;
constexpr std::size_t kMostBacklog = 512 << 10;
/// More pages than a pod's log holds. It ends a read of a pod that writes faster than it is read.
constexpr int kMostPagesWithoutFollowing = 128;
constexpr Duration kPollEvery = 250ms;
constexpr Duration kAgentTimeout = 15s;

struct PodLocation {
  std::string name;
  std::string node;
  /// 0 if the pod no longer exists.
  PodId id = 0;
};

/// An agent keeps the output of recently removed pods, such as those of a failed update, so a pod that no longer exists
/// is looked up in the scheduler's history.
Result<PodLocation> locate_pod(const Call& call) {
  const auto found = call.pod();
  if (found && (*found)->pending())
    return fail(ErrorCode::Conflict, "{} is Pending, so it has no output yet", (*found)->name());
  if (found) {
    return require_task(call.cluster, **found, call.query("task")).map([&] {
      return PodLocation{(*found)->name(), (*found)->node, (*found)->id};
    });
  }
  const auto& history = call.committer.activity().history().entries();
  const auto placed = std::find_if(history.rbegin(), history.rend(), [&](const Decision& decision) {
    return decision.pod == call.arguments[0] && !decision.node.empty() && call.sees(decision.deployment);
  });
  if (placed == history.rend()) return propagate(found);
  return PodLocation{placed->pod, placed->node};
}

}  // namespace

Result<> LogRelay::serve(const std::shared_ptr<net::Exchange>& exchange, const Call& call) {
  const auto pod = locate_pod(call);
  if (!pod) return propagate(pod);
  LogQuery query{.id = ++last_id_, .pod = pod->name};
  if (!call.query("task").empty()) query.pod += '.' + call.query("task");
  if (call.request.query.contains("tail")) {
    const auto tail = parse_whole(call.query("tail"), 0, std::numeric_limits<int>::max());
    if (!tail) return invalid("tail: {}", tail.error().message);
    query.tail = *tail;
  }
  if (readers_.size() >= kMostReaders)
    return fail(ErrorCode::Unavailable, "the server is at its limit of 1,000 logs being read at once");

  Reader& reader = readers_.try_emplace(query.id, loop_).first->second;
  reader.node = pod->node;
  reader.pod = pod->id;
  reader.query = std::move(query);
  reader.follows = call.flag("follow");
  reader.exchange = exchange;
  reader.open = [&reader, &keyring = call.keyring, bearer = call.bearer] {
    auto stream =
        std::exchange(reader.exchange, nullptr)
            ->stream({200, {{"content-type", "text/plain; charset=utf-8"}, {"x-content-type-options", "nosniff"}}});
    keyring.close_on_revocation(bearer, stream);
    return stream;
  };
  ask(reader);
  return {};
}

void LogRelay::ask(Reader& reader) {
  if (reader.stream && !reader.stream->is_open()) return give_up(reader, {});
  if (reader.stream && reader.stream->backlog() > kMostBacklog) return ask_after(reader, kPollEvery / 10);
  // A new id for each query, so that a late answer to an earlier one is not written twice.
  auto entry = readers_.extract(reader.query.id);
  entry.key() = reader.query.id = ++last_id_;
  readers_.insert(std::move(entry));
  if (!sessions_.send(reader.node, {.log = reader.query})) return on_silence(reader, "is not connected");
  reader.asking = true;
  reader.timer.set(kAgentTimeout, [this, &reader] { on_silence(reader, "did not answer"); });
}

void LogRelay::ask_after(Reader& reader, Duration delay) {
  reader.timer.set(delay, [this, &reader] { ask(reader); });
}

void LogRelay::take(const std::string& node, LogPage page) {
  const auto found = readers_.find(page.id);
  if (found == readers_.end() || found->second.node != node || !std::exchange(found->second.asking, false)) return;
  Reader& reader = found->second;
  // A pod that has only just been placed has no directory yet.
  if (!page.error.empty() && !is_active(reader.pod) && !reader.stream)
    return give_up(reader, {ErrorCode::NotFound, fmt::format("{}: {}", node, printable(page.error))});
  if (!reader.stream) reader.stream = reader.open();
  reader.stream->write(std::move(page.text));
  if (page.error.empty()) reader.query.cursor = std::move(page.cursor);

  const bool ended = page.ended || (!page.error.empty() && !is_active(reader.pod));
  if (page.more && (reader.follows || ++reader.pages < kMostPagesWithoutFollowing)) return ask(reader);
  if (reader.follows && !ended) return ask_after(reader, kPollEvery);
  readers_.erase(found);
}

void LogRelay::on_silence(Reader& reader, std::string_view what) {
  reader.asking = false;
  if (reader.stream && reader.follows && is_active(reader.pod)) return ask_after(reader, 1s);
  give_up(reader, {ErrorCode::Unavailable,
                   fmt::format("the output of {} is kept on {}, whose agent {}", reader.query.pod, reader.node, what)});
}

void LogRelay::give_up(Reader& reader, const Error& error) {
  if (reader.stream) {
    reader.stream->close();  // The body is left unfinished, so that the client can tell this from the log's end.
  } else {
    reader.exchange->respond(error_response(error));
  }
  readers_.erase(std::uint64_t{reader.query.id});
}

bool LogRelay::is_active(PodId pod) const {
  const Pod* record = committer_.cluster().find_pod(pod);
  return record != nullptr && record->live();
}

}  // namespace berth
