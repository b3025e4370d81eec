#pragma once

#include "formats/codec/fields.h"

// The encoded members of the values that are both stored and sent to agents.
namespace berth {

BERTH_FIELDS(Resources, cpu, memory, disk, network, countable);
BERTH_FIELDS(Port, port, host, address);
BERTH_FIELDS(Mount, name, path, mount, readonly, scratch);
BERTH_FIELDS(HealthCheck, path, tcp, command, interval, timeout, retries, start_period);
BERTH_FIELDS(PodTemplate, image, command, env, secrets, user, ports, volumes, resources, restart, retries, stop_grace,
             healthcheck, stop_delay, args, expand, directories, stop_signal, pull);
BERTH_FIELDS(Machine, name, datacenter, pool, labels, capacity, max_pods, runs_containers, address, publish_address);
BERTH_FIELDS(Crashes, total, in_a_row);
BERTH_FIELDS(Volume, id, deployment, replica, names, node, state);
BERTH_FIELDS(PodOrder, id, name, deployment, replica, kind, pod, inherited, volume, version, secrets, node);
BERTH_FIELDS(PodStatus, id, state, healthy, restarts, crashes, reason, ports, failed_checks, unconfirmed, memory_kills,
             lost_runs, published_on);

// Instantiated in `codec_messages.cpp`. Another file that includes this header cannot see the messages' members, and
// must link to those definitions.
extern template void encode_onto(std::string&, const FromAgent&);
extern template Result<> decode_into(FromServer&, std::string_view);

}  // namespace berth
