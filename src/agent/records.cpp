#include "agent/records.h"

#include "agent/drivers/container/records.h"
#include "formats/model_fields.h"

namespace berth {

BERTH_FIELDS(agent::Identity, format, agent, cluster);
BERTH_FIELDS(agent::PodRecord, forgiven, started, running, started_at, healthy_since, restart_at, condemned, launching,
             signal_at, gpus);
BERTH_FIELDS(agent::Launch, command, env, user, work_dir, volumes, stop_grace, cpu_limit, memory_limit);
BERTH_FIELDS(agent::Ending, outcome, reason, at);
BERTH_FIELDS(agent::ContainerRecord, name, boot, stop_grace, memory_limit, kill_at, ending);
BERTH_FIELDS(agent::Bookmark, second, frames, last);

BERTH_CODEC(agent::Identity);
BERTH_CODEC(agent::Launch);
BERTH_CODEC(agent::Ending);
BERTH_CODEC(agent::ContainerRecord);
BERTH_CODEC(agent::Bookmark);

// The members of an order and of a status are listed beside the messages, so those two go through their own codecs.
extern template std::string encode(const PodOrder&);
extern template std::string encode(const PodStatus&);
extern template Result<PodOrder> decode(std::string_view);
extern template Result<PodStatus> decode(std::string_view);

template <>
std::string encode(const agent::PodRecord& record) {
  Json json = fields::save(record);
  json["order"] = parse_or_discard(encode(record.order));
  json["status"] = parse_or_discard(encode(record.status));
  return dump(json);
}

template <>
Result<agent::PodRecord> decode(std::string_view text) {
  Json json = parse_or_discard(text);
  agent::PodRecord record;
  try {
    fields::load(json, record);
  } catch (const std::exception& error) {
    return invalid("{}", error.what());
  }
  const auto order = decode<PodOrder>(dump(json["order"]));
  const auto status = decode<PodStatus>(dump(json["status"]));
  if (!order || !order->pod || !status) return invalid("it lacks the pod's order or status");
  record.order = *order;
  record.status = *status;
  return record;
}

}  // namespace berth
