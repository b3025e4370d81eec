#include "server/leadership/leader.h"

#include <spdlog/spdlog.h>

#include "control/requests/config_requests.h"

namespace berth {

Leader::Leader(net::Loop& loop, std::unique_ptr<Store> store, Stored stored, const ServerOptions& options,
               ServerContext context)
    : context_(std::move(context)),
      vault_(options.secret_key, std::move(stored.secrets), /*may_make_key=*/!options.etcd),
      committer_(loop, std::move(store), std::move(stored), {.mode = options.mode, .kernel = options.kernel}),
      api_(loop, committer_, vault_, context_),
      key_timer_(loop) {}

Result<> Leader::begin(const ServerOptions& options) {
  if (const auto key = vault_.key(); !key) {
    spdlog::warn("{}", key.error().message);
    await_key();
  }
  Cluster& cluster = committer_.cluster();
  // Added before its agent connects, so that the first request finds the node.
  if (cluster.find_node(options.machine.name) == nullptr)
    cluster.put(Node{.reported = options.machine, .role = Role::Master});
  if (options.etcd) cluster.note(EventType::LeaderChanged, "", context_.servers.own + " leads");
  committer_.commit_soon();  // Not awaited: on a full disk the server can still serve reads and agents.
  return options.config ? read_config(cluster, *options.config) : Result<>();
}

void Leader::await_key() {
  if (!vault_.key()) return key_timer_.set(1s, [this] { await_key(); });
  Cluster& cluster = committer_.cluster();
  for (const NodeEntry* node : cluster.nodes()) cluster.queue_assignment(*node);
  committer_.commit_soon();
}

}  // namespace berth
