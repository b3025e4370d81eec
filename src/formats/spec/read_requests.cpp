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
    // Its name differs from the value, so that `set_label` refuses every change to the label `node`.
    Machine scratch{.name = value + '?'};
    if (const auto set = set_label(scratch, label.key, value); !set) in.problem(label, set.error().message);
  }
  return labels;
}

}  // namespace berth
