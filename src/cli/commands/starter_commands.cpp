// What helps to write a first spec.

#include <cerrno>
#include <cstring>

#include "cli/commands/commands.h"
#include "cli/terminal/output.h"
#include "cli/terminal/terminal.h"
#include "formats/keys/parse_names.h"
#include "formats/spec/deployment_schema.h"
#include "model/text.h"

namespace berth::cli {
namespace {

constexpr std::string_view kStarter =
    R"(# Deploy this with `berth deploy`; add --dry-run to see first what would happen.
# `berth schema` prints a JSON Schema, with which an editor completes the keys.
name: "{}"
{}
replicas: 2
resources: {{cpu: 0.1, memory: 64m}}  # reserved for each pod, and its limits

# env: {{MODE: production}}
# ports: [8080]                  # a process listens on $PORT
# healthcheck: {{path: /health}}   # asked of the first port
# spreads: [{{attribute: rack}}]   # even out the pods over a label of the nodes
# affinities: [{{attribute: class, value: ssd, weight: 50}}]
# constraints: [{{attribute: kernel.name, value: linux}}]
)";
constexpr std::string_view kStarterCommand =
    "# A string runs under /bin/sh and a list as it is. For a container, write `image: nginx:1.27` instead.\n"
    "command: while true; do echo \"hello from $BERTH_POD\"; sleep 10; done";

Result<int> init_command(const Arguments& arguments) {
  std::string name = "hello";
  std::string image;
  const auto read = arguments.read("--name", name, parse_dns_name).and_then([&] {
    return arguments.read("--image", image, parse_image);
  });
  if (!read) return propagate(read);
  const std::string spec =
      fmt::format(kStarter, name, image.empty() ? kStarterCommand : fmt::format("image: \"{}\"", image));
  const std::string path = arguments.get("FILE", "berth.yaml");
  if (path == "-")
    return print_result(arguments, Json{{"text", spec}}, [&](const Json& /*view*/) { fmt::print("{}", spec); });

  std::FILE* file = std::fopen(path.c_str(), "wx");
  if (file == nullptr && errno == EEXIST)
    return fail(ErrorCode::Conflict, "{} exists already; name another file, as in `berth init web.yaml`",
                printable(path));
  const bool written = file != nullptr && std::fputs(spec.c_str(), file) >= 0;
  if (file == nullptr || std::fclose(file) != 0 || !written)
    return fail(ErrorCode::Unavailable, "{}: cannot be written: {}", printable(path), std::strerror(errno));
  return print_result(arguments, Json{{"file", path}, {"name", name}},
                      [&](const Json& /*view*/) { say("Wrote {0}. Edit it, and then run `berth deploy {0}`.", path); });
}

Result<int> schema_command(const Arguments& /*arguments*/) {
  fmt::print("{}\n", dump(deployment_schema(), 2));
  return kDone;
}

}  // namespace

void add_starter_commands(Commands& commands) {
  commands.push_back({"init",
                      "Write a deployment to start from",
                      {argument("FILE", "Default berth.yaml; - is standard output", Parameter::Use::Optional),
                       {"--name", "NAME", "The deployment's name (default hello)"},
                       {"--image", "IMAGE", "Make it a container of this image"}},
                      init_command,
                      false});
  commands.push_back({"schema", "Print the JSON Schema of a deployment, for editors", {}, schema_command, false});
}

}  // namespace berth::cli
