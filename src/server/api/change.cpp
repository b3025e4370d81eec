#include "server/api/change.h"

#include "server/auth/crypto.h"

namespace berth {

std::string plan_digest(const Json& answer, std::span<const Event> events) {
  // Not the ids of new pods, nor scores or measured use, which change without changing what is done.
  std::string text;
  for (const Event& event : events) {
    text += fmt::format("{} {} {} {}\n", name_of(event.type), event.deployment, event.node,
                        event.type == EventType::DeploymentScaled || event.type == EventType::UpdateReverting ||
                                event.type == EventType::UpdateStarted
                            ? event.message
                            : "");
  }
  for (const char* list : {"moves", "blocked", "staying"}) {
    if (!answer.contains(list) || !answer.at(list).is_array()) continue;
    for (const Json& move : answer.at(list))
      text += fmt::format("{} {} {}\n", list, dump(move.at("pod")), dump(move.at("to")));
  }
  return sha256(text).substr(0, 16);
}

}  // namespace berth
