#include "cli/commands/commands.h"
#include "cli/options/spec_files.h"
#include "cli/terminal/output.h"
#include "formats/spec/write.h"

namespace berth::cli {
namespace {

Result<int> convert_command(const Arguments& arguments) {
  const auto read =
      chosen_specs(arguments, Purpose::Convert).map([](ChosenSpecs chosen) { return std::move(chosen.specs); });
  if (!read) return propagate(read);
  Json specs = Json::array();
  for (const Spec& spec : *read) specs.push_back(write_spec(spec));
  return print_result(arguments, specs, [](const Json& all) {
    for (const Json& spec : all) fmt::print("{}{}", &spec == &all.front() ? "" : "---\n", to_yaml(spec));
  });
}

}  // namespace

void add_convert_command(Commands& commands) {
  commands.push_back({"convert",
                      "Print deployments in Berth's own form",
                      {spec_files(), var_option(), var_file_option()},
                      convert_command,
                      false});
}

}  // namespace berth::cli
