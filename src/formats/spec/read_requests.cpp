#include "formats/spec/read_requests.h"

#include "formats/spec/read_nodes.h"

namespace berth {

DrainOptions read_drain_options(Reader& in, const Value& map) {
  DrainOptions options;
  if (Duration deadline; in.read(map["deadline"], deadline)) options.deadline = deadline;
  in.read(map["force"], options.force);
  if (in.read(map["keep_pods"], options.keep_pods) && options.keep_pods && (options.deadline || options.force)) {
    in.problem(map["keep_pods"], "keeps the pods, so it cannot go with force or a deadline");
  }
  return options;
}

Labels read_label_changes(Reader& in, const Value& map) {
  Labels labels;
  for (const Value& label : in.members(map)) {
    std::string& value = labels[std::string(label.key)];
    in.read(label, value);
    Machine scratch{.name = value + '?'};  // Not the value, so that no change to `node` passes.
    if (const auto set = set_label(scratch, label.key, value); !set) in.problem(label, set.error().message);
  }
  return labels;
}

}  // namespace berth
