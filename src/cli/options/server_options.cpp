#include "cli/options/server_options.h"

#include "cli/environment.h"
#include "cli/options/common_options.h"
#include "cli/options/machine_options.h"
#include "formats/spec/read_config.h"
#include "os/whole_file.h"

namespace berth::cli {
namespace {

Result<net::Address> parse_address(std::string_view text) {
  auto address = net::Address::parse(text, kDefaultPort);
  if (!address) return invalid("{}", address.error());
  return *address;
}

Result<> read_store(const Arguments& arguments, ServerOptions& options) {
  const net::Trust trust{.authority_file = arguments.get("--etcd-ca"),
                         .certificate_file = arguments.get("--etcd-cert"),
                         .key_file = arguments.get("--etcd-key")};
  if (trust.certificate_file.empty() != trust.key_file.empty())
    return invalid("--etcd-cert and --etcd-key go together");
  for (const char* option : {"--etcd-ca", "--etcd-cert", "--etcd-key"}) {
    if (!arguments.has(option)) continue;
    if (!arguments.has("--store")) return invalid("{} needs --store", option);
    if (const auto text = read_file(arguments.get(option)); !text)
      return invalid("{}: {}", option, text.error().message);
  }
  if (arguments.has("--store") && options.mode == Mode::Single)
    return invalid("--store: servers that share etcd run in master mode; start an agent on a machine to use it too");
  return arguments.read("--store", options.etcd,
                        [&](const std::string& url) { return etcd::Settings::parse(url, trust); });
}

}  // namespace

Result<ServerOptions> chosen_server_options(const Arguments& arguments) {
  ServerOptions options{.listen = {"127.0.0.1", kDefaultPort},
                        .data_dir = arguments.get("--data-dir", default_directory("server")),
                        .tls_certificate = arguments.get("--tls-cert"),
                        .tls_key = arguments.get("--tls-key"),
                        .restore = arguments.get("--restore"),
                        .secret_key = arguments.get("--secret-key")};
  if (options.tls_certificate.empty() != options.tls_key.empty())
    return invalid("--tls-cert and --tls-key go together");
  const auto mode = [](const std::string& text) {
    return Reader::choice(text, kNames<Mode>).map([](std::size_t i) { return static_cast<Mode>(i); });
  };
  if (arguments.has("--store")) options.mode = Mode::Master;
  return arguments.read("--mode", options.mode, mode)
      .and_then([&] { return read_store(arguments, options); })
      .and_then([&] { return arguments.read("--listen", options.listen, parse_address); })
      .and_then([&]() -> Result<> {
        if (!arguments.has("--config")) return {};
        return read_config_file(arguments.get("--config")).and_then([&](const Settings& settings) {
          options.config = settings;
          return config_from(settings, arguments.get("--config")).map([](const Config& /*sound*/) {});
        });
      })
      .and_then(chosen_kernel)
      .and_then([&](Kernel kernel) {
        options.kernel = kernel;
        return chosen_machine(arguments, options.data_dir);
      })
      .map([&](Machine machine) {
        options.machine = std::move(machine);
        options.machine.name = "master";
        return options;
      });
}

}  // namespace berth::cli
