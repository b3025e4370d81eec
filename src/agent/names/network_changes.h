#pragma once

#include <sys/types.h>

#include "agent/names/ruleset.h"

// What forwarding needs of the kernel besides its rules. Each is done as well as may be.
namespace berth::agent {

/// A connection needs a route before it can be translated. These add and delete one by the loopback interface.
void add_route_to(Ipv4Range range);
void delete_route_to(Ipv4Range range);

/// Forgets each UDP flow to the range that the rules would not now send where it goes. A client that keeps sending
/// from one socket would otherwise never leave a pod that has gone.
void forget_stale_udp_flows(const Ruleset& rules);

/// Lets the bridge send a packet back to the container that it came from, as it must when a pod reaches itself by name
/// and the kernel filters bridged traffic. `pid` is the container's first process.
void allow_hairpin(pid_t pid);

}  // namespace berth::agent
