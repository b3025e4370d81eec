#include "agent/drivers/container/image_pull.h"

#include "agent/drivers/container/credential_helper.h"
#include "model/text.h"

namespace berth::agent {
namespace {

constexpr Duration kProgressInterval = 3s;
/// Podman is silent while it unpacks a layer.
constexpr Duration kPullStalledAfter = 5min;

}  // namespace

ImagePull::ImagePull(const Engine& engine, PulledImages& pulled, std::string image, const std::string& login,
                     Handlers handlers)
    : engine_(engine),
      pulled_(pulled),
      image_(std::move(image)),
      handlers_(std::move(handlers)),
      login_(login.empty() ? login_for(ImageName(image_).registry, engine.options().docker_config)
                           : login_from_secret(ImageName(image_).registry, login)),
      stall_(engine.loop()) {
  call_ = engine_.ask({.path = {"images", "json"}}, [this](const Reply& reply) {
    if (!reply) return finish(reply);
    if (reply->status == 200) ids_before_ = api::ids_in(reply->body);
    login_.helper.empty() ? download() : ask_helper();
  });
}

void ImagePull::ask_helper() {
  // The pull goes ahead even if the helper fails, since the image may be public.
  const auto done = [this](const Result<std::string>& output) {
    const std::string header = output ? header_from_helper(login_.server, *output) : "";
    if (header.empty()) {
      login_.note += ", and " + (output ? printable(login_.helper) + " gave none" : output.error().message);
    } else {
      login_.header = header;
      login_.note = "with the login from " + printable(login_.helper);
    }
    download();
  };
  helper_ =
      std::make_unique<CredentialHelper>(engine_.loop(), login_.helper, login_.server, engine_.options().home, done);
}

void ImagePull::download() {
  const ImageName name(image_);
  net::Request request{
      .method = "POST", .path = {"images", "create"}, .query = {{"fromImage", name.repository}, {"tag", name.version}}};
  if (!login_.header.empty()) request.headers["x-registry-auth"] = login_.header;
  call_ = engine_.call(std::move(request), {.patience = 2 * kPullStalledAfter,
                                            .on_data = [this](std::string_view piece) { return on_data(piece); },
                                            .done = [this](const Reply& reply) { on_downloaded(reply); }});
  restart_stall_timer();
}

void ImagePull::on_downloaded(const Reply& reply) {
  if (!reply || reply->status != 200 || !error_.empty()) return finish(reply);
  call_ = engine_.ask({.path = {"images", image_, "json"}}, [this](const Reply& inspected) {
    const std::string id = inspected ? api::id_in(inspected->body) : "";
    if (!id.empty() && ids_before_) pulled_.note_pull(image_, id, ids_before_->contains(id));
    finish(net::Response());
  });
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
    result = invalid("cannot pull {}: {} ({})", image_, error_, login_.note);
  } else if (!reply) {
    result = fail(ErrorCode::Unavailable, "{}", reply.error());
  }
  stall_.cancel();
  call_.reset();
  std::exchange(handlers_.done, nullptr)(result);
}

}  // namespace berth::agent
