#include "model/text.h"
#include "server/api/route.h"
#include "server/api/views.h"

namespace berth {
namespace {

Json audit_view(const AuditEntry& entry) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  return {{"time", timestamp(entry.at)}, {"token", or_null(entry.token)},     {"address", entry.address},
          {"action", entry.action},      {"project", or_null(entry.project)}, {"outcome", name_of(entry.outcome)},
          {"reason", entry.reason}};
}

Reply get_audit(Call& call) {
  Duration age = call.cluster.config().access.keep_audit();
  if (call.request.query.contains("since")) {
    const Result<Duration> since = parse_duration(call.query("since"));
    if (!since) return invalid("since: {}", since.error().message);
    age = std::min(age, *since);
  }
  const std::string wanted_outcome = call.query("outcome");
  const std::optional<AuditOutcome> outcome = named<AuditOutcome>(wanted_outcome);
  if (!outcome && !wanted_outcome.empty())
    return invalid("outcome: must be done, refused or failed, not {}", quote(wanted_outcome));
  const std::string token = call.query("by");
  const std::string project = call.query("project");
  if (call.committer.audit().has_unstored()) std::ignore = call.committer.commit();
  std::vector<const AuditEntry*> found = call.committer.audit().since(call.cluster.now() - age);
  std::erase_if(found, [&](const AuditEntry* entry) {
    return (!token.empty() && entry->token != token) || (!project.empty() && entry->project != project) ||
           (outcome && entry->outcome != *outcome);
  });
  // The page is copied, since a commit between two slices may drop entries.
  return call.page_of(found.size()).map([&](Call::Page page) {
    std::vector<AuditEntry> entries;
    for (std::size_t i = page.first; i < page.end; ++i) entries.push_back(*found[i]);
    net::Response head = call.in_slices(json_list(
        page.end - page.first, [entries = std::move(entries)](std::size_t i) { return audit_view(entries[i]); }));
    head.headers.merge(page.headers);
    return head;
  });
}

}  // namespace

void add_audit_route(std::vector<Route>& routes) {
  routes.push_back(
      {"GET", "audit", {"since", "by", "project", "outcome", "limit", "offset"}, get_audit, Route::Confidential});
}

}  // namespace berth
