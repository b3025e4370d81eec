#pragma once

#include "formats/codec/fields.h"

// The encoded members of the values that are both stored and sent to agents.
namespace berth {

BERTH_FIELDS(Resources, cpu, memory, disk, network, countable, gpu_share);
BERTH_FIELDS(Port, port, host, address, protocol, publish, to);
BERTH_FIELDS(Mount, name, path, mount, readonly, scratch, subpath, host_volume, of, replica, link, directories, create);
BERTH_FIELDS(File, path, volume, content, is_template, source, source_volume, mode, env, on_change, left_delimiter,
             right_delimiter);
BERTH_FIELDS(Artifact, source, path, volume, checksum, ref, headers, unpack, as_file);
BERTH_FIELDS(InputKey, kind, name, project);
BERTH_FIELDS(ServiceAddress, name, host, port, tags, pod, project, node, datacenter);
BERTH_FIELDS(ServedRoute, name, host, path, https, project, deployments, addresses);
BERTH_FIELDS(Input, key, addresses, secrets, routes);
BERTH_FIELDS(Ipv4Range, first, prefix);
BERTH_FIELDS(PortTarget, pod, host, port);
BERTH_FIELDS(ServicePort, port, protocol, targets);
BERTH_FIELDS(NamedService, key, address, aliases, ports);
BERTH_FIELDS(NamesUpdate, sequence, whole, range, services, uses);
BERTH_FIELDS(HealthCheck, path, tcp, command, interval, timeout, retries, start_period, port, https, method, headers);
BERTH_FIELDS(Limits, cpu, memory);
BERTH_FIELDS(Ulimit, soft, hard);
BERTH_FIELDS(Device, host, container, access);
BERTH_FIELDS(NetworkSettings, mode, hostname, dns, dns_search, dns_options, extra_hosts, mac_address);
BERTH_FIELDS(ContainerSettings, work_dir, privileged, cap_add, cap_drop, security_opt, devices, tmpfs, ulimits, sysctls,
             labels, shm_size, read_only, init, registry_secret, registry_login);
BERTH_FIELDS(Gang, within);
BERTH_FIELDS(Task, name, when, program, inherits, follows_main, awaited);
BERTH_FIELDS(TaskStatus, name, state, healthy, restarts, reason);
BERTH_FIELDS(PodTemplate, image, command, env, secrets, user, ports, volumes, resources, restart, retries, stop_grace,
             healthcheck, stop_delay, args, expand, directories, stop_signal, pull, files, artifacts, more_checks,
             limits, time_limit, network, container, sticky, own_mounts, image_ports, leaves_port_variable, exclusive,
             tasks, main_resources, gang);
BERTH_FIELDS(Machine, name, datacenter, pool, labels, capacity, max_pods, runs_containers, address, publish_address,
             agent_level, has_names, connected_from);
BERTH_FIELDS(Crashes, total, in_a_row);
BERTH_FIELDS(Volume, id, deployment, replica, names, node, state);
BERTH_FIELDS(PodOrder, id, name, deployment, replica, kind, pod, inherited, volume, version, secrets, node,
             restarts_asked, borrowed_volume, serial, gpus, gang_port, gang);
BERTH_FIELDS(PodStatus, id, state, healthy, restarts, crashes, reason, ports, failed_checks, unconfirmed, memory_kills,
             lost_runs, published_on, restarts_taken, wants_restart, tasks, unpassed_check);

// Instantiated in `codec_messages.cpp`. Another file that includes this header cannot see the messages' members, and
// must link to those definitions.
extern template void encode_onto(std::string&, const FromAgent&);
extern template Result<> decode_into(FromServer&, std::string_view);

}  // namespace berth
