// The stored encoding of every record in an agent's data directory.

#include "agent/drivers/container/records.h"
#include "agent/drivers/driver.h"
#include "agent/records.h"
#include "formats/codec/model_fields.h"

namespace berth {

BERTH_FIELDS(agent::Identity, format, agent, cluster);
BERTH_FIELDS(agent::PodRecord, order, status, forgiven, started, running, started_at, healthy_since, restart_at,
             condemned, launching, signal_at, gpus, memory_kills_in_run, recycled, last_run, container_address);
BERTH_FIELDS(agent::Bind, source, target, readonly, relabel);
BERTH_FIELDS_EXCEPT(agent::Launch, (container, check), command, env, user, work_dir, volumes, stop_grace, cpu_limit,
                    memory_limit, directories, stop_signal, written_program, written_check, network_namespace, mounts,
                    hosts_file);
BERTH_FIELDS(agent::StoredInputs, inputs);
BERTH_FIELDS(agent::Ending, outcome, reason, at, status);
BERTH_FIELDS(agent::ContainerRecord, name, boot, stop_grace, memory_limit, kill_at, ending, stop_signal,
             written_program);
BERTH_FIELDS(agent::Bookmark, second, frames, last);
BERTH_FIELDS(agent::PulledImage, id, name);
BERTH_FIELDS(agent::PulledImageList, images);

BERTH_CODEC(agent::Identity);
BERTH_CODEC(agent::Launch);
BERTH_CODEC(agent::StoredInputs);
BERTH_CODEC(agent::Ending);
BERTH_CODEC(NamesUpdate);
BERTH_CODEC(agent::ContainerRecord);
BERTH_CODEC(agent::Bookmark);
BERTH_CODEC(agent::PulledImageList);
BERTH_CODEC(agent::PodRecord);

}  // namespace berth
