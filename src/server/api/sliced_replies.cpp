#include "server/api/sliced_replies.h"

#include "server/api/responses.h"

namespace berth {
namespace {

/// A slice ends at either of these. A reply is streamed once it has more text than one slice.
constexpr std::size_t kSliceBytes = 256 << 10;
constexpr Duration kSliceTime = 10ms;
/// Each holds the keys of its items, and a slice.
constexpr std::ptrdiff_t kMostLongReplies = 64;
constexpr const char* kNoLongerLeads = "this server no longer leads";

}  // namespace

SlicedReplies::~SlicedReplies() {
  while (!replies_.empty()) give_up(replies_.begin(), kNoLongerLeads);
}

void SlicedReplies::send(std::shared_ptr<net::Exchange> exchange, Bearer bearer, net::Response head, SlicedBody body) {
  make_slice(
      replies_.insert(replies_.end(), {std::move(exchange), std::move(bearer), std::move(head), std::move(body)}));
}

void SlicedReplies::make_slice(Handle reply) {
  std::string& text = reply->response.body;
  const auto deadline = std::chrono::steady_clock::now() + kSliceTime;
  bool more = true;
  do {
    more = reply->body.write(text);
  } while (more && text.size() < kSliceBytes && std::chrono::steady_clock::now() < deadline);
  if (reply->body.pause) reply->body.pause();

  if (!more) {
    text += '\n';
    reply->stream ? reply->stream->write(std::move(text)) : reply->exchange->respond(std::move(reply->response));
    replies_.erase(reply);
    return;
  }
  if (text.size() < kSliceBytes) return queue(reply);
  if (reply->stream) {
    reply->stream->write(std::exchange(text, {}));
  } else if (std::ranges::count(replies_, nullptr, &Sending::exchange) >= kMostLongReplies) {
    return give_up(reply, fmt::format("the server is at its limit of {} long replies at once; try again, or ask for "
                                      "less with ?limit=",
                                      kMostLongReplies));
  } else {
    reply->stream = std::exchange(reply->exchange, nullptr)->stream(std::exchange(reply->response, {}));
    keyring_.close_on_revocation(reply->bearer, reply->stream);
  }
  reply->stream->when_drained([this, reply] { queue(reply); });
}

void SlicedReplies::queue(Handle reply) {
  ready_.push_back(reply);
  if (ready_.size() == 1) turn_.set({}, [this] { take_turn(); });
}

void SlicedReplies::take_turn() {
  const Handle reply = ready_.front();
  ready_.pop_front();
  if (!ready_.empty()) turn_.set({}, [this] { take_turn(); });
  if (reply->stream && !reply->stream->is_open()) return give_up(reply, {});
  std::ignore = committer_.committed();  // So that the slice shows only what is stored.
  committer_.is_current() ? make_slice(reply) : give_up(reply, kNoLongerLeads);
}

void SlicedReplies::give_up(Handle reply, const std::string& why) {
  reply->stream ? reply->stream->close() : reply->exchange->respond(error_response({ErrorCode::Unavailable, why}));
  replies_.erase(reply);
}

}  // namespace berth
