#include "formats/spec/listed_node.h"

#include <cmath>

#include "formats/keys/node_values.h"
#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

/// The list has cores, bytes and bits as plain numbers. A GPU of which a share is taken counts as taken.
void add_listed_amounts(Reader& in, const Value& map, Resources& sum) {
  for (const Value& member : in.members(map)) {
    const std::optional<double> number = to_number(member.text);
    const std::optional<Dimension> dimension = named<Dimension>(member.key);
    if (!number || *number < 0 || *number * (dimension == kCpu ? 1000 : 1) > limits::kQuantity) {
      in.problem(member, "must be a number that is not negative, and within the limit of 2^50");
    } else if (dimension) {
      sum[*dimension] =
          std::max<std::int64_t>(0, sum[*dimension]) + std::llround(*number * (dimension == kCpu ? 1000 : 1));
    } else if (*number > 0) {
      sum.countable[std::string(member.key)] += std::llround(std::ceil(*number));
    }
  }
}

}  // namespace

bool read_listed_node(Reader& in, const Value& listed, NodeSpec& node) {
  Machine& machine = node.machine;
  in.read_name(in.required(listed, "name"), machine.name);
  for (const Value& label : in.members(listed["labels"])) {
    if (const auto set = set_label(machine, label.key, label.text); !set) in.problem(label, set.error().message);
  }
  add_listed_amounts(in, listed["capacity"], machine.capacity);
  add_listed_amounts(in, listed["reserved"], node.used);
  add_listed_amounts(in, listed["used"], node.used);
  in.read(listed["pods"], node.pods, 0, kMostPodsOnANode);
  in.read(listed["max_pods"], machine.max_pods, 0, kMostPodsOnANode);
  in.read(listed["runs_containers"], machine.runs_containers);
  in.choose(listed["status"], node.status);
  node.cordoned = listed["scheduling"] && listed["scheduling"].text != name_of(Scheduling::Open);
  return listed["role"].text != name_of(Role::Master) || listed["takes_pods"].text == "true";
}

}  // namespace berth
