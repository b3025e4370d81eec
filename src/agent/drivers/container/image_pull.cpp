#include "agent/drivers/container/image_pull.h"

#include "agent/drivers/container/registry.h"

namespace berth::agent {
namespace {

constexpr Duration kProgressInterval = 3s;
/// Podman is silent while it unpacks a layer.
constexpr Duration kPullStalledAfter = 5min;

}  // namespace

ImagePull::ImagePull(const Engine& engine, std::string image, Handlers handlers)
    : image_(std::move(image)), handlers_(std::move(handlers)), stall_(engine.loop()) {
  const ImageName name(image_);
  RegistryLogin login = login_for(name.registry, engine.options().docker_config);
  caveat_ = std::move(login.caveat);
  net::Request request{
      .method = "POST", .path = {"images", "create"}, .query = {{"fromImage", name.repository}, {"tag", name.version}}};
  if (!login.header.empty()) request.headers["x-registry-auth"] = std::move(login.header);
  call_ = engine.call(std::move(request), {.patience = 2 * kPullStalledAfter,
                                           .on_data = [this](std::string_view piece) { return on_data(piece); },
                                           .done = [this](const Reply& reply) { finish(reply); }});
  restart_stall_timer();
}

bool ImagePull::on_data(std::string_view piece) {
  for (const std::string& line : lines_.feed(piece)) {
    const api::PullStep step = api::pull_step_in(line);
    error_ = step.error;
    if (!error_.empty()) return false;
    if (!step.layer.empty()) {
      Layer& layer = layers_[step.layer];
      const Bytes before = layer.received;
      layer.size = std::max(layer.size, step.size);
      layer.received = step.complete ? layer.size : step.received;
      if (!step.complete && layer.received == before) continue;
    }
    restart_stall_timer();
  }
  if (Steady::now() - reported_at_ >= kProgressInterval) report_progress();
  return true;
}

void ImagePull::report_progress() {
  Layer all;
  for (const auto& [id, layer] : layers_) {
    all.received.value += std::min(layer.received, layer.size).value;
    all.size.value += layer.size.value;
  }
  if (all.size.value <= 0) return;
  reported_at_ = Steady::now();
  handlers_.on_progress(
      fmt::format("pulling {}: {}% of {}", image_, all.received.value * 100 / all.size.value, describe(all.size)));
}

void ImagePull::restart_stall_timer() {
  stall_.set(kPullStalledAfter, [this] {
    error_ = fmt::format("no progress for {}", spell(kPullStalledAfter));
    finish(net::Response());
  });
}

void ImagePull::finish(const Reply& reply) {
  Result<> result;
  if (reply && reply->status != 200) error_ = api::message_in(*reply);
  if (!error_.empty()) {
    result = invalid("cannot pull {}: {}{}", image_, error_, caveat_.empty() ? "" : " (" + caveat_ + ")");
  } else if (!reply) {
    result = fail(ErrorCode::Unavailable, "{}", reply.error());
  }
  stall_.cancel();
  call_.reset();
  std::exchange(handlers_.done, nullptr)(result);
}

}  // namespace berth::agent
