#pragma once

#include <functional>
#include <string>
#include <vector>

#include "control/requests/lookup.h"
#include "formats/document/reader.h"
#include "formats/document/source.h"
#include "formats/json.h"
#include "net/http.h"
#include "server/agents/sessions.h"
#include "server/api/responses.h"
#include "server/api/server_context.h"
#include "server/api/sliced_replies.h"
#include "server/auth/project_policy.h"
#include "server/state/committer.h"

namespace berth {

/// The request's body as JSON, YAML or HCL, by its content type. It can never name a file to read.
[[nodiscard]] Source body_of(const net::Request& request);

/// The query parameters that are on or off. One with no value is on.
inline constexpr auto kSwitches = names("dry_run", "all_or_nothing", "volumes", "force", "follow");
[[nodiscard]] Result<bool> parse_switch(std::string_view text);

/// In a path, the project that stands for whichever one has the deployment.
constexpr std::string_view kAnyProject = "-";

/// The deployments in a request's body.
struct Submission {
  std::vector<Spec> specs;
  std::vector<std::string> warnings;
};
/// Parses the deployments in the body. It touches no shared state, so any thread may call it.
[[nodiscard]] Result<Submission> read_submission(const net::Request& request);

/// One request, as its handler sees it.
struct Call {
  Cluster& cluster;
  Committer& committer;
  Keyring& keyring;
  const Servers& servers;
  Vault& vault;
  const Sessions& sessions;
  const net::Request& request;
  Bearer bearer;
  /// The segments of the path that stood for the route's `*`.
  std::vector<std::string> arguments;
  /// The parsed body, for a route with the trait `TakesSpecs`.
  Submission submission;
  /// Set by `in_slices`. It follows the head that the handler returns.
  SlicedBody sliced;
  /// What the audit will say of the request. It is taken away once it is recorded, or if nothing is to be.
  std::optional<AuditEntry> audit;

  /// Whether the token may see the project, or the deployment or secret with that key.
  [[nodiscard]] bool sees(std::string_view key) const { return is_within(key, bearer.project); }
  /// The deployment, or the pod, that the path names, among those that the token sees.
  [[nodiscard]] std::string deployment_name() const;
  [[nodiscard]] Result<const DeploymentEntry*> deployment() const;
  [[nodiscard]] Result<const Pod*> pod() const;
  [[nodiscard]] PolicyCheck policy() const { return {cluster, vault, bearer}; }
  /// For a route with the trait `Commits`: stores the batch, with the entry of the audit, which says `change`.
  Result<> commit(Batch batch, std::string change);

  /// The value of a query parameter; empty if it is not given.
  [[nodiscard]] std::string query(const std::string& name) const;
  /// Whether a switch is given and on.
  [[nodiscard]] bool flag(const std::string& name) const;
  /// True if the query or the body asks for a dry run, whatever the other says.
  [[nodiscard]] bool is_dry_run(Reader& in, const Value& body) const;

  /// Parses the body, which must be a map with no keys but `known`, and hands it to `read`. An empty body is an empty
  /// map.
  Result<> read_body(Reader::Keys known, const std::function<void(Reader&, const Value&)>& read) const;
  /// The reply to a GET, whose body is written after the handler has returned and this Call is gone.
  [[nodiscard]] net::Response in_slices(JsonWriter body);
  /// A list, in slices, of `item(key)` for each key; or the page of it that `limit` and `offset` ask for, with a link
  /// to the next. `item` gives Json or a JsonWriter, which is null for a record that has gone since.
  template <class Key, class Item>
  [[nodiscard]] Reply list(std::vector<Key> keys, Item item);

  /// The positions of a page's items in their list, and the header that links to the next page.
  struct Page {
    std::size_t first = 0;
    std::size_t end = 0;
    net::Headers headers;
  };
  [[nodiscard]] Result<Page> page_of(std::size_t count) const;
};

template <class Key, class Item>
Reply Call::list(std::vector<Key> keys, Item item) {
  auto page = page_of(keys.size());
  if (!page) return propagate(page);
  keys.erase(keys.begin() + static_cast<std::ptrdiff_t>(page->end), keys.end());
  keys.erase(keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(page->first));
  keys.shrink_to_fit();
  const std::size_t count = keys.size();
  auto at = [keys = std::move(keys), item = std::move(item)](std::size_t i) { return item(keys[i]); };
  net::Response head;
  if constexpr (std::is_same_v<decltype(at(0)), JsonWriter>) {
    head = in_slices(json_nested_list(count, std::move(at)));
  } else {
    head = in_slices(json_list(count, std::move(at)));
  }
  head.headers.merge(page->headers);
  return head;
}

struct Route {
  using StreamHandler = std::function<Result<>(const std::shared_ptr<net::Exchange>&, Call&)>;

  enum Trait {
    Ordinary,
    /// It needs an admin token even for GET.
    Confidential,
    /// Its body is deployments, and so may be large.
    TakesSpecs,
    /// Its handler stores its own changes.
    Commits,
    /// It is a GET that needs a token that may write.
    RunsCommands,
  };

  std::string method;
  /// Below /api/v1, with `*` for any one segment.
  std::string path;
  /// The query parameters that it takes.
  std::vector<std::string_view> parameters;
  /// The answer to anything but GET is sent once the changes are stored. A handler that fails must change nothing.
  std::function<Reply(Call&)> handle;
  Trait trait = Ordinary;
  /// If set, it is called in place of `handle`, and answers the exchange itself, usually with a stream.
  StreamHandler serve;
};

void add_deployment_routes(std::vector<Route>& routes);
void add_pod_routes(std::vector<Route>& routes);
void add_explanation_route(std::vector<Route>& routes);
void add_node_routes(std::vector<Route>& routes);
void add_cluster_routes(std::vector<Route>& routes);
void add_config_routes(std::vector<Route>& routes);
void add_service_routes(std::vector<Route>& routes);
void add_public_routes(std::vector<Route>& routes);
void add_queue_routes(std::vector<Route>& routes);
void add_secret_routes(std::vector<Route>& routes);
void add_token_routes(std::vector<Route>& routes);
void add_history_routes(std::vector<Route>& routes);
void add_audit_route(std::vector<Route>& routes);
void add_description_route(std::vector<Route>& routes);

}  // namespace berth
