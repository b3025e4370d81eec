#include "control/state/outbox.h"

#include <utility>

namespace berth {
namespace {

/// The first `saved` entries are always kept. Once those after them reach twice the limit, the older half is dropped.
template <class Entry>
void append_within_limit(std::vector<Entry>& entries, Entry entry, std::size_t saved, std::size_t limit) {
  if (limit > 0 && entries.size() - saved >= 2 * limit)
    entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(saved),
                  entries.end() - static_cast<std::ptrdiff_t>(limit));
  entries.push_back(std::move(entry));
}

}  // namespace

void Outbox::add(Event event) { append_within_limit(pending_.events, std::move(event), saved_.events, limit_); }

void Outbox::add(Decision decision) {
  add(DecisionTiming{decision.duration, decision.kind, decision.ruled, !decision.node.empty()});
  append_within_limit(pending_.decisions, std::move(decision), saved_.decisions, limit_);
}

void Outbox::queue_removal(const NodeEntry& node) {
  pending_.nodes.insert(node.name());
  queued_.set(node.id, false);  // Another node may be given its id before the commit.
}

Outbox::Savepoint Outbox::savepoint() {
  return saved_ = {pending_.events.size(), pending_.decisions.size(), pending_.timings.size()};
}

std::span<const Event> Outbox::events_since(const Savepoint& savepoint) const {
  return std::span(pending_.events).subspan(savepoint.events);
}

void Outbox::roll_back(const Savepoint& savepoint) {
  pending_.events.resize(savepoint.events);
  pending_.decisions.resize(savepoint.decisions);
  pending_.timings.resize(savepoint.timings);
  saved_ = savepoint;
}

Notifications Outbox::take() {
  queued_ = {};
  saved_ = {};
  return std::exchange(pending_, {});
}

}  // namespace berth
