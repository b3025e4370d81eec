#pragma once

#include <span>

#include "model/audit.h"
#include "net/http_server.h"
#include "server/api/server_context.h"
#include "server/state/committer.h"

// What the audit says of a request.
namespace berth {

/// An entry that lacks only its outcome.
[[nodiscard]] AuditEntry audit_entry_for(const ServerContext& context, const net::Exchange& exchange,
                                         const Bearer& bearer, Time now);
/// Says what the request changed, from the events that it caused.
void describe_change(AuditEntry& entry, std::span<const Event> events);
/// Records that the request was refused, or failed. Nobody waits for that to be stored.
void audit_failure(Committer& committer, AuditEntry entry, const Error& error);
[[nodiscard]] inline bool is_refusal(const Error& error) {
  return error.code == ErrorCode::Unauthorized || error.code == ErrorCode::Forbidden;
}

/// While this exists, the cluster's events and new versions carry the token's name.
class OnBehalfOf {
 public:
  OnBehalfOf(Cluster& cluster, const Bearer& bearer) : cluster_(cluster) {
    cluster.requester() = {bearer.name, bearer.is_held_to_project()};
  }
  ~OnBehalfOf() { cluster_.requester() = {}; }
  OnBehalfOf(const OnBehalfOf&) = delete;
  OnBehalfOf& operator=(const OnBehalfOf&) = delete;

 private:
  Cluster& cluster_;
};

}  // namespace berth
