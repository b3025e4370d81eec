#include "formats/nomad/api_form.h"

#include <algorithm>
#include <map>
#include <set>

#include "formats/nomad/vocabulary.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// Nomad reads these keys in any case.
const Value& member_named(const Value& map, std::string_view name) {
  const auto found = std::ranges::find(map.children(), name, [](const Value& member) { return lower(member.key); });
  return found == map.children().end() ? map[name] : *found;
}

const Value& job_in(const Value& root) { return member_named(root, "job") ? member_named(root, "job") : root; }

/// The name that a member of a block of that type has in HCL. Empty for one to drop, such as the state that a Nomad
/// server adds to a job.
std::string hcl_key(std::string_view type, const Value& member) {
  static const std::map<std::string_view, std::string_view> kRenamed{{"taskgroups", "group"},
                                                                     {"tasks", "task"},
                                                                     {"constraints", "constraint"},
                                                                     {"affinities", "affinity"},
                                                                     {"spreads", "spread"},
                                                                     {"spreadtarget", "target"},
                                                                     {"ltarget", "attribute"},
                                                                     {"rtarget", "value"},
                                                                     {"operand", "operator"},
                                                                     {"networks", "network"},
                                                                     {"reservedports", "port"},
                                                                     {"dynamicports", "port"},
                                                                     {"services", "service"},
                                                                     {"checks", "check"},
                                                                     {"portlabel", "port"},
                                                                     {"taskname", "task"},
                                                                     {"devices", "device"},
                                                                     {"memorymb", "memory"},
                                                                     {"memorymaxmb", "memory_max"},
                                                                     {"diskmb", "disk"},
                                                                     {"sizemb", "size"},
                                                                     {"secretsmb", "secrets"},
                                                                     {"restartpolicy", "restart"},
                                                                     {"reschedulepolicy", "reschedule"},
                                                                     {"logconfig", "logs"},
                                                                     {"artifacts", "artifact"},
                                                                     {"templates", "template"},
                                                                     {"volumes", "volume"},
                                                                     {"volumemounts", "volume_mount"},
                                                                     {"parameterizedjob", "parameterized"},
                                                                     {"scalingpolicies", "scaling"},
                                                                     {"identities", "identity"},
                                                                     {"actions", "action"},
                                                                     {"secrets", "secret"},
                                                                     {"csipluginconfig", "csi_plugin"},
                                                                     {"embeddedtmpl", "data"},
                                                                     {"sourcepath", "source"},
                                                                     {"destpath", "destination"},
                                                                     {"envvars", "env"},
                                                                     {"leftdelim", "left_delimiter"},
                                                                     {"rightdelim", "right_delimiter"},
                                                                     {"errmissingkey", "error_on_missing_key"},
                                                                     {"gettersource", "source"},
                                                                     {"getteroptions", "options"},
                                                                     {"getterheaders", "headers"},
                                                                     {"gettermode", "mode"},
                                                                     {"getterinsecure", "insecure"},
                                                                     {"relativedest", "destination"},
                                                                     {"spec", "cron"},
                                                                     {"specs", "crons"},
                                                                     {"spectype", ""}};
  static const std::set<std::string_view> kState{"status",
                                                 "statusdescription",
                                                 "stable",
                                                 "version",
                                                 "versiontag",
                                                 "submittime",
                                                 "createindex",
                                                 "modifyindex",
                                                 "parentid",
                                                 "dispatched",
                                                 "jobmodifyindex",
                                                 "nomadtokenid",
                                                 "dispatchidempotencytoken"};
  const std::string key = lower(member.key);
  if (type == "job" && kState.contains(key)) return "";
  // Every task has an identity, which matters only where it is handed to the task.
  if (key == "identity" && member["Env"].text != "true" && member["File"].text != "true") return "";
  if ((key == "uid" || key == "gid") && member.text == "-1") return "";
  if (type == "port" && key == "value") return "static";
  if (const auto found = kRenamed.find(key); found != kRenamed.end()) return std::string(found->second);
  for (const std::string_view word : vocabulary_of(type).all()) {
    std::string squeezed(word);
    std::erase(squeezed, '_');
    if (squeezed == key) return std::string(word);
  }
  return std::string(member.key);
}

/// Only the minimum of a scaling policy is read, as the group's count where it has none.
Datum scaling_with_hcl_keys(const Datum& policy) {
  if (policy.is_list()) {
    Datum::List policies;
    for (const Datum& item : policy.items()) policies.push_back(scaling_with_hcl_keys(item));
    return Datum(std::move(policies)).at(policy.offset());
  }
  if (policy["min"] || !policy["Min"]) return policy;
  Datum::Map members = policy.members();
  members["min"] = policy["Min"];
  members.erase("Min");
  return Datum(std::move(members)).at(policy.offset());
}

Datum with_hcl_keys(std::string_view type, const Value& value) {
  if (!value.is_map()) return Datum::from(value);
  Datum::Map members;
  std::map<std::string, Datum::List> blocks;
  for (const Value& member : value.children()) {
    const std::string key = member && (!member.is_map() || member.size > 0) ? hcl_key(type, member) : "";
    if (key.empty()) continue;
    if (std::ranges::count(vocabulary_of(type).blocks, key) == 0) {
      members[key] = key == "scaling" ? scaling_with_hcl_keys(Datum::from(member)) : Datum::from(member);
      continue;
    }
    // Volumes are keyed by their names, which each holds as well.
    for (const Value& item : member.is_list() || key == "volume" ? member.children() : std::span(&member, 1))
      blocks[key].push_back(with_hcl_keys(key, item));
  }
  for (auto& [key, items] : blocks) members[key] = std::move(items);
  return Datum(std::move(members)).at(value.offset);
}

}  // namespace

bool is_api_form(const Value& root) { return root.is_map() && member_named(job_in(root), "taskgroups"); }

Datum from_api_form(const Value& root) { return with_hcl_keys("job", job_in(root)); }

}  // namespace berth::nomad
