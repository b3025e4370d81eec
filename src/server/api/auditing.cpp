#include "server/api/auditing.h"

#include <re2/re2.h>

#include "model/text.h"
#include "server/api/access.h"

namespace berth {
namespace {

constexpr std::size_t kLongestAuditText = 400;

/// Printable, cut short at the start of a letter, and without any token that was pasted in the wrong place.
std::string audit_text(std::string_view given) {
  static const RE2 kToken(R"(berth_[a-z]+_\w{16,})");
  std::string text(given);
  RE2::GlobalReplace(&text, kToken, "(a token)");
  if (text.size() <= kLongestAuditText) return printable(text);
  std::size_t end = kLongestAuditText;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return printable(text.substr(0, end)) + "...";
}

}  // namespace

AuditEntry audit_entry_for(const ServerContext& context, const net::Exchange& exchange, const Bearer& bearer,
                           Time now) {
  std::string action = exchange.request().method + ' ';
  // What follows `=` may be a secret's value, typed as NAME=VALUE.
  for (const std::string& segment : exchange.request().path) action += '/' + segment.substr(0, segment.find('='));
  return {now, bearer.name, client_address(context, exchange), audit_text(action), bearer.project};
}

void describe_change(AuditEntry& entry, std::span<const Event> events) {
  // What befalls pods follows from the rest, and is told only if there is nothing else.
  const bool only_pods = std::ranges::none_of(events, [](const Event& event) { return event.pod.empty(); });
  std::set<std::string_view> projects;
  std::string text;
  for (const Event& event : events) {
    if (!event.pod.empty() && !only_pods) continue;
    projects.insert(project_in(event.deployment));
    if (text.size() > kLongestAuditText) continue;
    const std::string_view subject = only_pods                  ? std::string_view(event.pod)
                                     : event.deployment.empty() ? std::string_view(event.node)
                                                                : short_key(event.deployment);
    text += fmt::format("{}{}{}{}", text.empty() ? "" : "; ", subject, subject.empty() ? "" : ": ", event.message);
  }
  if (entry.project.empty() && projects.size() == 1) entry.project = *projects.begin();
  entry.reason = audit_text(text);
}

void audit_failure(Committer& committer, AuditEntry entry, const Error& error) {
  entry.outcome = is_refusal(error) ? AuditOutcome::Refused : AuditOutcome::Failed;
  // A message about bad input quotes it, and it may be a secret.
  entry.reason = error.code == ErrorCode::Invalid ? "the request was not valid" : audit_text(error.message);
  if (committer.audit().add(std::move(entry))) committer.commit_later();
}

}  // namespace berth
