#include "agent/drivers/container/binds.h"

#include <cerrno>

#include "model/text.h"
#include "os/system_error.h"

namespace berth::agent {

Result<> prepare_binds(std::vector<Bind>& binds, const fs::path& pod_dir) {
  const auto expressible = [](const Bind& bind) { return bind.fits_mounts() || bind.fits_binds(); };
  int links = 0;
  for (Bind& bind : binds) {
    // The engine may reach what the agent may not.
    if (!is_there(bind.source) && errno != EACCES)  // The spec names the path, so this is not the node's fault.
      return invalid("{}", cannot("mount the host's path", bind.source).value().message);
    if (expressible(bind)) continue;
    const fs::path link = pod_dir / fmt::format("mount-{}", ++links);
    unlink(link.c_str());
    if (symlink(bind.source.c_str(), link.c_str()) != 0) return cannot("make", link.string());
    bind.source = link;
    if (!expressible(bind))
      return invalid("cannot mount at {}: an engine takes no colon together with a comma or a quote",
                     quote(bind.target));
  }
  return {};
}

}  // namespace berth::agent
